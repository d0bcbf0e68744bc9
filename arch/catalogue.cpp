#include "arch/catalogue.h"

#include <fmt/core.h>

#include <algorithm>

#include "arch/built_in.h"
#include "arch/device_file.h"
#include "support/spelling.h"

namespace clscope::arch {
namespace {

// The spellings of a name, from the fullest to the shortest: "radeonrx5700xt", "rx5700xt",
// "5700xt".
std::vector<std::string> spellings_of(std::string_view name) {
  std::vector<std::string> spellings = {support::squeezed(name)};
  for (const std::string_view word :
       {"amd", "ati", "radeon", "firepro", "firestream", "instinct", "ai", "pro", "hd", "rx"}) {
    const std::string& last = spellings.back();
    if (last.starts_with(word) && last.size() > word.size()) {
      spellings.push_back(last.substr(word.size()));
    }
  }
  return spellings;
}

// The products of which `name` is a whole spelling.
std::vector<const Product*> named(std::string_view name) {
  std::string wanted = support::squeezed(name);
  if (wanted.starts_with("amd") || wanted.starts_with("ati")) wanted.erase(0, 3);
  std::vector<const Product*> found;
  for (const Product& product : products()) {
    const std::vector<std::string> spellings = spellings_of(product.name);
    if (spellings.front() == wanted) return {&product};
    if (std::ranges::count(spellings, wanted) != 0) found.push_back(&product);
  }
  return found;
}

Device finished(Device device, std::span<const std::string> settings) {
  for (const std::string& setting : settings) apply_setting(device, setting);
  complete(device);
  return device;
}

bool matches(const Device& device, std::string_view word) {
  const std::string wanted = support::squeezed(word);
  return std::ranges::any_of(
      std::array{&device.product, &device.chip, &device.cl_device_name, &device.llvm_mcpu,
                 &device.architecture, &device.family, &device.kind},
      [&](const std::string* field) {
        return support::squeezed(*field).find(wanted) != std::string::npos;
      });
}

bool matches_each_word(const Device& device, std::string_view query) {
  while (!query.empty()) {
    const std::size_t space = std::min(query.find(' '), query.size());
    if (!matches(device, query.substr(0, space))) return false;
    query.remove_prefix(std::min(space + 1, query.size()));
  }
  return true;
}

std::string listed(const std::vector<std::string>& names) {
  constexpr std::size_t kMostListed = 16;
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), kMostListed); ++i) {
    text += (i == 0 ? "" : ", ") + names[i];
  }
  if (names.size() > kMostListed) text += fmt::format(" and {} more", names.size() - kMostListed);
  return text;
}

}  // namespace

const BuiltInFile* find_built_in(std::string_view path) {
  const auto files = built_in_files();
  const auto found = std::ranges::find(files, path, &BuiltInFile::path);
  return found == files.end() ? nullptr : &*found;
}

// Scanning for the tables' headers spares parsing every chip's file to load one card.
const std::vector<Product>& products() {
  static const std::vector<Product>& index = *[] {
    constexpr std::string_view kHeader = "\n[products.\"";
    auto* found = new std::vector<Product>;  // Never freed: a host may load a card while it exits.
    for (const BuiltInFile& file : built_in_files()) {
      for (std::size_t at = 0; (at = file.text.find(kHeader, at)) != std::string_view::npos;) {
        at += kHeader.size();
        found->push_back({file.text.substr(at, file.text.find('"', at) - at), &file});
      }
    }
    return found;
  }();
  return index;
}

const Product& find_product(std::string_view name) {
  const std::vector<const Product*> whole = named(name);
  if (whole.size() == 1) return *whole.front();
  if (support::squeezed(name).empty()) {
    throw DeviceError(fmt::format("'{}' is not a card's name. `clscope devices` lists them", name));
  }
  std::vector<std::string> candidates;
  for (const Device& device : search_devices(name)) candidates.push_back(device.product);
  if (candidates.size() == 1) return *named(candidates.front()).front();
  if (candidates.empty()) {
    throw DeviceError(fmt::format("there is no card '{}'. The nearest names are: {}", name,
                                  listed(nearest_products(name))));
  }
  throw DeviceError(fmt::format("'{}' is ambiguous. It could be: {}", name, listed(candidates)));
}

Device load_device(std::string_view name, std::span<const std::string> settings) {
  return finished(
      is_device_path(name) ? read_user_file(std::string(name)) : read_product(find_product(name)),
      settings);
}

Device parse_device(std::string_view toml, std::string_view origin,
                    std::span<const std::string> settings) {
  return finished(read_user_text(toml, std::string(origin)), settings);
}

std::vector<std::string> product_names() {
  std::vector<std::string> names;
  for (const Product& product : products()) names.emplace_back(product.name);
  return names;
}

std::vector<Device> search_devices(std::string_view query) {
  std::vector<Device> found;
  for (const Product* product : named(query)) found.push_back(finished(read_product(*product), {}));
  if (!found.empty()) return found;
  for (const Product& product : products()) found.push_back(finished(read_product(product), {}));
  const bool as_a_phrase =
      std::ranges::any_of(found, [&](const Device& device) { return matches(device, query); });
  std::erase_if(found, [&](const Device& device) {
    return !(as_a_phrase ? matches(device, query) : matches_each_word(device, query));
  });
  return found;
}

std::vector<std::string> nearest_products(std::string_view name) {
  constexpr std::size_t kCount = 5;
  const std::string wanted = support::squeezed(name);
  std::vector<std::pair<std::size_t, std::string_view>> ranked;
  for (const Product& product : products()) {
    std::size_t distance = SIZE_MAX;
    for (const std::string& spelling : spellings_of(product.name)) {
      distance = std::min(distance, support::edit_distance(wanted, spelling));
    }
    ranked.emplace_back(distance, product.name);
  }
  std::ranges::sort(ranked);
  std::vector<std::string> names;
  names.reserve(kCount);
  for (std::size_t i = 0; i < kCount; ++i) names.emplace_back(ranked[i].second);
  return names;
}

}  // namespace clscope::arch
