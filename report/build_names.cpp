#include "report/build_names.h"

#include <fmt/format.h>

#include <iomanip>
#include <map>
#include <set>
#include <sstream>

#include "support/text.h"

namespace clscope::report {
namespace {

using results::Strings;

// A name has all the differences if they fit this width, and otherwise only as many as it needs.
constexpr std::size_t kLongestList = 40;
constexpr std::size_t kLongestSetting = 32;

// A source may define a macro several times, under #if, so a name comes with its occurrence.
using SettingKey = std::pair<std::string, unsigned>;

// The macros and options of one build, each as it is shown: "TILE=16", "-cl-mad-enable".
class Settings {
 public:
  void add(const std::string& name, std::string_view value) {
    const SettingKey& key = order_.emplace_back(name, occurrences_[name]++);
    shown_[key] = value.empty() ? name : fmt::format("{}={}", name, value);
  }
  const std::vector<SettingKey>& keys() const { return order_; }
  // Empty if this build lacks it.
  std::string_view operator[](const SettingKey& key) const {
    const auto found = shown_.find(key);
    return found == shown_.end() ? std::string_view() : found->second;
  }

 private:
  std::vector<SettingKey> order_;
  std::map<std::string, unsigned> occurrences_;
  std::map<SettingKey, std::string> shown_;
};

void add_options(const std::string& options, Settings& settings) {
  std::istringstream words(options);
  for (std::string word; words >> std::quoted(word);) {
    if (std::string next; (word == "-D" || word == "-I") && words >> std::quoted(next))
      word += next;
    const std::size_t equals = word.find('=');
    const std::size_t start = word.starts_with("-D") ? 2 : 0;
    settings.add(word.substr(start, equals - start),
                 equals == std::string::npos ? "" : word.substr(equals + 1));
  }
}

void add_defines(const std::string& text, Settings& settings) {
  for (const std::string& line : support::split(text, '\n')) {
    std::string_view rest = support::trimmed(line);
    if (!rest.starts_with('#')) continue;
    rest = support::trimmed(rest.substr(1));
    if (!rest.starts_with("define ") && !rest.starts_with("define\t")) continue;
    rest = rest.substr(0, std::min(rest.find("//"), rest.find("/*")));
    rest = support::trimmed(rest.substr(std::string_view("define").size()));
    const std::size_t end = std::min(rest.find_first_of(" \t("), rest.size());
    settings.add(std::string(rest.substr(0, end)), support::trimmed(rest.substr(end)));
  }
}

// The options come first, so that they are the first choice for a name.
Settings settings_of(const results::Source& source) {
  Settings settings;
  add_options(source.options, settings);
  add_defines(source.text, settings);
  if (!source.headers) return settings;
  for (const results::Header& header : *source.headers) add_defines(header.text, settings);
  return settings;
}

std::vector<SettingKey> differing_keys(const std::vector<Settings>& builds) {
  std::vector<SettingKey> keys;
  std::set<SettingKey> seen;
  for (const Settings& build : builds) {
    for (const SettingKey& key : build.keys()) {
      const auto differs = [&](const Settings& other) { return other[key] != build[key]; };
      if (seen.insert(key).second && std::ranges::any_of(builds, differs)) keys.push_back(key);
    }
  }
  return keys;
}

// For each build, those of the settings that it has.
Strings lists_of(const std::vector<Settings>& builds, const std::vector<SettingKey>& keys) {
  Strings lists;
  for (const Settings& build : builds) {
    Strings shown;
    for (const SettingKey& key : keys) {
      if (!build[key].empty()) shown.push_back(support::shortened(build[key], kLongestSetting));
    }
    if (shown.empty() && !keys.empty())
      shown.push_back("no " + support::shortened(keys.front().first, kLongestSetting));
    lists.push_back(fmt::format("{}", fmt::join(shown, " ")));
  }
  return lists;
}

// Those of the keys that tell more builds apart than the ones before them.
std::vector<SettingKey> needed_keys(const std::vector<Settings>& builds,
                                    const std::vector<SettingKey>& keys) {
  std::vector<SettingKey> needed;
  std::size_t distinct = 1;
  for (const SettingKey& key : keys) {
    if (distinct == builds.size()) break;
    needed.push_back(key);
    const Strings lists = lists_of(builds, needed);
    const std::size_t now = std::set(lists.begin(), lists.end()).size();
    if (now <= distinct) needed.pop_back();
    distinct = std::max(distinct, now);
  }
  return needed;
}

std::vector<BuildName> names_of(const std::string& kernel, const std::vector<Settings>& builds) {
  const std::vector<SettingKey> keys = differing_keys(builds);
  const Strings all = lists_of(builds, keys);
  const bool all_fit =
      std::ranges::all_of(all, [](const std::string& each) { return each.size() <= kLongestList; });
  const Strings lists = all_fit ? all : lists_of(builds, needed_keys(builds, keys));
  const std::multiset<std::string> taken(lists.begin(), lists.end());
  std::vector<BuildName> names;
  for (std::size_t index = 0; index < builds.size(); ++index) {
    std::string list = lists[index];
    if (taken.count(list) > 1)
      list += fmt::format("{}build {}", list.empty() ? "" : ", ", index + 1);
    names.push_back({.name = fmt::format("{} [{}]", kernel, list),
                     .differences = lists[index] == all[index] ? "" : all[index]});
  }
  return names;
}

}  // namespace

std::vector<BuildName> build_names(const results::Run& run) {
  std::vector<BuildName> names;
  std::map<std::pair<std::string, std::uint64_t>, std::vector<std::size_t>> by_name_and_device;
  for (const results::Kernel& kernel : run.kernels) {
    by_name_and_device[{kernel.kernel, kernel.device_index}].push_back(names.size());
    names.push_back({.name = kernel.kernel});
  }
  for (const auto& [key, indices] : by_name_and_device) {
    if (indices.size() == 1) continue;
    std::vector<Settings> builds;
    for (const std::size_t index : indices)
      builds.push_back(settings_of(run.sources[run.kernels[index].source_index]));
    std::vector<BuildName> found = names_of(key.first, builds);
    for (std::size_t build = 0; build < indices.size(); ++build)
      names[indices[build]] = std::move(found[build]);
  }
  return names;
}

}  // namespace clscope::report
