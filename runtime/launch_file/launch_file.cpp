#include "runtime/launch_file/launch_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "runtime/launch_file/parts.h"
#include "support/files.h"
#include "support/served_folder.h"
#include "support/text.h"
#include "support/wording.h"

namespace clscope::launch_file {
namespace {

std::vector<std::string> keys_of_launch() {
  return {"kernel", "global", "group", "local", "offset", "repeat", "args"};
}

LaunchSpec read_launch(const Node& table, const std::vector<Buffer>& buffers) {
  LaunchSpec launch{.place = table.place(), .global = table["global"].sizes(1)};
  if (table["kernel"]) launch.kernel = table["kernel"].text();
  if (table["group"] && table["local"])
    table["local"].fail("'local' is another name for 'group'; give one");
  if (const Node group = table["group"] ? table["group"] : table["local"])
    launch.group = group.sizes(1);
  if (table["offset"]) launch.offset = table["offset"].sizes(0);
  if (table["repeat"]) launch.repeat = table["repeat"].whole(1);
  const Node arguments = table["args"];
  for (const Node& value : arguments.is_table() ? arguments.members() : arguments.items()) {
    launch.arguments.push_back(read_argument(value, buffers));
    if (arguments.is_table()) launch.arguments.back().name = value.key();
  }
  return launch;
}

void read_memory(const Node& top, LaunchFile& file) {
  for (const Node& table : top["buffers"].members()) file.buffers.push_back(read_buffer(table));
  for (const Node& table : top["images"].members()) {
    if (std::ranges::count(file.buffers, table.key(), &Buffer::name) > 0)
      table.fail("a buffer is called '" + table.key() + "' too");
    file.buffers.push_back(read_image(table));
  }
  for (const Buffer& buffer : file.buffers) {
    for (const std::string& path : {buffer.data.path, buffer.expected.path}) {
      if (!path.empty()) file.input_files.push_back(path);
    }
  }
  for (const Buffer& buffer : file.buffers) {
    for (const std::string& input : file.input_files) {
      if (std::error_code missing; !std::filesystem::equivalent(input, buffer.save, missing))
        continue;
      throw LaunchError(fmt::format("{}: saving '{}' would overwrite the input {}", buffer.place,
                                    buffer.name, input));
    }
  }
}

void check_dimensions(LaunchSpec& launch, const std::vector<std::size_t>& group) {
  if (!group.empty()) {
    launch.group = group;
    if (group.size() < launch.global.size()) launch.group.resize(launch.global.size(), 1);
  }
  for (const auto* sizes : {&launch.group, &launch.offset}) {
    if (sizes->empty() || sizes->size() == launch.global.size()) continue;
    throw LaunchError(fmt::format("{}: 'global' has {}, and '{}' has {}", launch.place,
                                  support::counted(launch.global.size(), "dimension"),
                                  sizes == &launch.group ? "group" : "offset", sizes->size()));
  }
}

}  // namespace

program::BuildRequest LaunchFile::build_request() const {
  program::BuildRequest request{.units = {source}, .link_options = link_options};
  request.units.insert(request.units.end(), linked.begin(), linked.end());
  return request;
}

bool is_launch_file(const std::string& path) {
  return support::lower_case(path).ends_with(".toml");
}

LaunchFile read_launch_file(const std::string& path, const std::vector<std::string>& changes) {
  // The playground keeps its launch file out of the served folder, in which it starts its runs.
  const bool is_in_playground = !support::served_folder().empty();
  return parse_launch_file(
      support::read_text(path, kMostLaunchFileBytes),
      is_in_playground ? std::filesystem::path(path).filename().string() : path, changes);
}

LaunchFile parse_launch_file(std::string_view text, const std::string& path,
                             const std::vector<std::string>& changes) {
  const toml::table document = parse_toml(text, path);
  Origin origin{path};
  const Node top(&document, "the file", 1, origin);
  if (top["format"].number_or(kLaunchFormat) != kLaunchFormat) {
    top["format"].fail(fmt::format("this release reads launch files of format {}", kLaunchFormat));
  }
  const Node launches = top["launch"];
  std::vector<std::string> keys = launches ? std::vector<std::string>() : keys_of_launch();
  keys.insert(keys.end(), {"format", "binary", "link", "link_options", "device", "program_address",
                           "defines", "buffers", "images", "launch"});
  keys.insert(keys.end(), kKeysOfSource.begin(), kKeysOfSource.end());
  top.allow_only(keys);

  for (const Node& macro : top["defines"].members()) origin.defines[macro.key()] = macro.spelling();
  std::vector<std::size_t> group;
  for (const std::string& change : changes) {
    const std::size_t equals = std::min(change.find('='), change.size());
    const std::string value = equals < change.size() ? change.substr(equals + 1) : "1";
    if (change.starts_with("group=")) {
      group = parse_sizes(value);
    } else {
      const std::size_t name = change.find('.') + 1;
      origin.defines[change.substr(name, equals - name)] = value;
    }
  }

  LaunchFile file{.defines = origin.defines, .input_files = {path}};
  if (const Node device = top["device"])
    file.device = is_launch_file(device.text()) ? device.path() : device.text();
  read_program(top, origin, file);
  read_memory(top, file);
  for (const Node& table : launches ? launches.items() : std::vector{top}) {
    if (launches) table.allow_only(keys_of_launch());
    check_dimensions(file.launches.emplace_back(read_launch(table, file.buffers)), group);
  }
  return file;
}

std::vector<std::size_t> parse_sizes(const std::string& text) {
  std::string separated = support::lower_case(text);
  std::ranges::replace(separated, ',', 'x');
  std::vector<std::size_t> sizes;
  for (const std::string& part : support::split(separated, 'x')) {
    const double size = support::parse_number(support::trimmed(part)).value_or(0);
    if (size < 1 || size > 1e9 || size != std::floor(size) || sizes.size() == 3) {
      throw LaunchError("'" + text + "' is not a group size, such as 256 or 16x16");
    }
    sizes.push_back(static_cast<std::size_t>(size));
  }
  return sizes;
}

std::string option_word(std::string_view word) {
  if (word.find_first_of(" \t\n\r\"'\\") == std::string_view::npos) return std::string(word);
  std::string out = "\"";
  for (const char each : word)
    out += each == '"' || each == '\\' ? std::string{'\\', each} : std::string{each};
  return out + '"';
}

std::string include_option(const std::filesystem::path& folder) {
  return "-I " + option_word(folder.empty() ? "." : folder.c_str());
}

}  // namespace clscope::launch_file
