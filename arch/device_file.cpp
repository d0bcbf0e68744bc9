#include "arch/device_file.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>

#include "arch/catalogue.h"
#include "arch/keys.h"
#include "arch/validation.h"
#include "support/spelling.h"
#include "support/text.h"

namespace clscope::arch {
namespace {

using Kind = Provenance::Kind;

constexpr std::size_t kMaxFileBytes = 1 << 20;
constexpr std::size_t kMaxDots = 4096;  // Each can nest a table, and the parser recurses on them.
constexpr int kMaxExtends = 16;

[[noreturn]] void fail(std::string_view place, std::string_view problem) {
  throw DeviceError(fmt::format("{}: {}", place, problem));
}

// A number, or a fraction such as 1/16.
std::optional<double> parse_number(std::string_view text) {
  if (const std::size_t slash = text.find('/'); slash != std::string_view::npos) {
    if (text.find('/', slash + 1) != std::string_view::npos) return std::nullopt;
    const auto above = parse_number(support::trimmed(text.substr(0, slash)));
    const auto below = parse_number(support::trimmed(text.substr(slash + 1)));
    if (!above || !below || *below == 0) return std::nullopt;
    return *above / *below;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

const Key& key_named(const std::string& name, std::string_view place) {
  if (const Key* key = find_key(name)) return *key;
  const auto distance = [&](const Key& key) {
    const bool is_part = name.size() > 1 && key.name.find(name) != std::string_view::npos;
    return is_part ? 0 : support::edit_distance(name, key.name);
  };
  const Key& nearest = *std::ranges::min_element(keys(), {}, distance);
  fail(place, fmt::format("there is no key '{}'. Did you mean '{}'?", name, nearest.name));
}

double number_for(const Key& key, std::string_view text, std::string_view place) {
  const std::optional<double> number = parse_number(text);
  if (!number) fail(place, fmt::format("{} takes a number, not '{}'", key.name, text));
  if (*number < key.minimum || *number > key.maximum) {
    fail(place, fmt::format("{} must be between {} and {}, not {}", key.name, key.minimum,
                            key.maximum, text));
  }
  return *number;
}

void assign(Device& device, const Key& key, std::string_view text, std::string_view place) {
  const KeyField field = key.field(device);
  const std::string word = support::lower_case(text);
  if (auto* const* string = std::get_if<std::string*>(&field)) {
    **string = key.describes_only || key.name == "memory.type" ? std::string(text) : word;
  } else if (auto* const* real = std::get_if<double*>(&field)) {
    **real = number_for(key, text, place);
  } else if (auto* const* whole = std::get_if<std::uint32_t*>(&field)) {
    const double number = number_for(key, text, place);
    **whole = static_cast<std::uint32_t>(number);
    if (**whole != number)
      fail(place, fmt::format("{} takes a whole number, not {}", key.name, text));
    if (key.power_of_two && !std::has_single_bit(**whole)) {
      fail(place, fmt::format("{} must be a power of two, not {}", key.name, text));
    }
  } else if (auto* const* flag = std::get_if<bool*>(&field)) {
    **flag = word == "true" || word == "on" || word == "yes" || word == "1";
    if (!**flag && word != "false" && word != "off" && word != "no" && word != "0") {
      fail(place, fmt::format("{} takes true or false, not '{}'", key.name, text));
    }
  } else {
    const auto* core = std::ranges::find(kCores, word, [](Core each) { return name_of(each); });
    if (core == kCores.end()) fail(place, "core must be terascale, gcn or rdna");
    if (device.provenance.contains("core") && *core != device.core) {
      fail(place, fmt::format("core cannot change: start from a card whose core is {}", word));
    }
    device.core = *core;
  }
}

void set(Device& device, const std::string& name, std::string_view text, const Provenance& from,
         std::string_view place) {
  const Key& key = key_named(name, place);
  if (!key.applies_to(device.core)) {
    fail(place,
         fmt::format("{} has no meaning on a card whose core is {}", name, name_of(device.core)));
  }
  const KeyValue before = key.value(device);
  assign(device, key, text, place);
  if (from.kind == Kind::user && device.provenance.contains(name) && key.value(device) != before) {
    note_change(device, key);
  }
  device.provenance[name] = from;
  // Whoever names a clock means the card to run at it, unless they name this one too.
  const auto sustained = device.provenance.find("sustained_mhz");
  if (name == "clock_mhz" && from.kind == Kind::user && device.sustained_mhz != 0 &&
      sustained->second.text != from.text) {
    device.sustained_mhz = 0;
    sustained->second = {Kind::sourced, "follows clock_mhz"};
  }
}

// Reads one TOML file, a user's or a built-in one, on top of the card that it extends.
class FileReader {
 public:
  FileReader(std::string_view text, std::string origin, bool is_users)
      : origin_(std::move(origin)), is_users_(is_users) {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
      fail(origin_, "the file is in UTF-16. Save it as UTF-8");
    }
    if (text.size() > kMaxFileBytes || std::ranges::count(text, '.') > long{kMaxDots}) {
      fail(origin_, fmt::format("a device file may hold at most {} bytes and {} dots",
                                kMaxFileBytes, kMaxDots));
    }
    try {
      root_ = toml::parse(text);
    } catch (const toml::parse_error& error) {
      fail(fmt::format("{}:{}", origin_, error.source().begin.line), error.description());
    }
  }

  Device read(int depth) const {
    if (const toml::node* format = top("format"); format && format->value_or(0) != kDeviceFormat) {
      fail(place(*format),
           fmt::format("this release reads device files of format {} only", kDeviceFormat));
    }
    Device device = base(depth);
    const Provenance from{is_users_ ? Kind::user : Kind::sourced, is_users_ ? origin_ : ""};
    // Which keys exist depends on the core.
    if (const toml::node* core = top("core")) read_node(device, "core", *core, from);
    if (!device.provenance.contains("core")) {
      fail(origin_, R"(say which card this one changes, as in: extends = "Radeon RX 5700 XT")");
    }
    read_layer(device, root_, from);
    return device;
  }

  void read_product(Device& device, std::string_view name) const {
    read_layer(device, *root_["products"][name].as_table(), {});
    device.product = name;
    device.provenance["product"] = {};
  }

  // Sets only the keys that the card does not have yet.
  void read_defaults(Device& device) const {
    Device defaults;
    defaults.core = device.core;
    read_layer(defaults, root_, {});
    for (const auto& [name, from] : defaults.provenance) {
      if (device.provenance.contains(name)) continue;
      set(device, name, find_key(name)->text(defaults), from, origin_);
    }
  }

 private:
  std::string place(const toml::node& node) const {
    return fmt::format("{}:{}", origin_, node.source().begin.line);
  }

  // A top-level key in any case, or null.
  const toml::node* top(std::string_view wanted) const {
    for (const auto& [name, node] : root_) {
      if (support::lower_case(name.str()) == wanted) return &node;
    }
    return nullptr;
  }

  Device base(int depth) const;  // The card that the file extends.

  // In built-in files the tables `sourced`, `estimated` and `fitted` group keys by their origin.
  void read_layer(Device& device, const toml::table& table, Provenance from) const {
    if (!is_users_) from.text = table["source"].value_or(from.text);
    for (const auto& [spelt, node] : table) {
      const std::string name = support::lower_case(spelt.str());
      if (name == "format" || name == "extends") continue;
      if (is_users_) {
        read_node(device, name, node, from);
      } else if (name == "estimated") {
        read_node(device, "", node, {Kind::estimate, ""});
      } else if (name == "sourced" || name == "fitted") {
        for (const auto& [source, group] : *node.as_table()) {
          const Kind kind = name == "fitted" ? Kind::fitted : Kind::sourced;
          read_node(device, "", group, {kind, std::string(source.str())});
        }
      } else if (name != "products" && name != "source") {
        read_node(device, name, node, from);
      }
    }
  }

  void read_node(Device& device, const std::string& name, const toml::node& node,
                 const Provenance& from) const {
    if (const toml::table* table = node.as_table()) {
      for (const auto& [part, child] : *table) {
        read_node(device, (name.empty() ? "" : name + ".") + support::lower_case(part.str()), child,
                  from);
      }
      return;
    }
    std::string text;
    if (node.is_string()) {
      text = node.as_string()->get();
    } else if (node.is_boolean()) {
      text = node.as_boolean()->get() ? "true" : "false";
    } else if (node.is_integer()) {
      text = fmt::format("{}", node.as_integer()->get());
    } else if (node.is_floating_point()) {
      const double number = node.as_floating_point()->get();
      text = name == "opencl_version" ? fmt::format("{:.1f}", number) : fmt::format("{}", number);
    } else {
      fail(place(node), fmt::format("{} takes one number, switch or string", name));
    }
    set(device, name, text, from, place(node));
  }

  std::string origin_;
  bool is_users_;
  toml::table root_;
};

std::string contents_of(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             &std::fclose);
  std::string text(kMaxFileBytes + 1, '\0');
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) {
    fail(path, fmt::format("cannot read the device file: {}", std::strerror(errno)));
  }
  return text;
}

FileReader built_in_reader(const BuiltInFile& file) {
  return {file.text, fmt::format("configs/{}", file.path), false};
}

Device FileReader::base(int depth) const {
  const toml::node* node = top("extends");
  if (node == nullptr) return {};
  if (!node->is_string()) fail(place(*node), "extends takes a product's name or a file's path");
  if (depth >= kMaxExtends) {
    fail(place(*node),
         fmt::format("the file extends itself, or files extend each other more than {} deep",
                     kMaxExtends));
  }
  const std::string& name = node->as_string()->get();
  if (!is_users_) {
    return built_in_reader(*find_built_in("generations/" + name + ".toml")).read(depth + 1);
  }
  if (is_device_path(name)) {
    const std::string folder = origin_.substr(0, origin_.rfind('/') + 1);
    const std::string path = name.starts_with('/') ? name : folder + name;
    return FileReader(contents_of(path), path, true).read(depth + 1);
  }
  try {
    return arch::read_product(find_product(name));
  } catch (const DeviceError& error) {
    fail(place(*node), error.what());
  }
}

}  // namespace

bool is_device_path(std::string_view name) {
  return support::lower_case(name).ends_with(".toml") || name.find('/') != std::string_view::npos;
}

Device read_product(const Product& product) {
  const FileReader reader = built_in_reader(*product.file);
  Device device = reader.read(0);
  reader.read_product(device, product.name);
  return device;
}

Device read_user_file(const std::string& path) { return read_user_text(contents_of(path), path); }

Device read_user_text(std::string_view text, const std::string& origin) {
  return FileReader(text, origin, true).read(0);
}

void apply_setting(Device& device, std::string_view setting) {
  const std::string place = fmt::format("--set {}", setting);
  const std::size_t equals = setting.find('=');
  if (equals == std::string_view::npos) fail(place, "write it as KEY=VALUE");
  const std::string name = support::lower_case(support::trimmed(setting.substr(0, equals)));
  const std::string_view value = support::trimmed(setting.substr(equals + 1));
  set(device, name, value, {Kind::user, "--set"}, place);
  device.settings.push_back(fmt::format("{}={}", name, value));
}

void complete(Device& device) {
  const std::string type = support::lower_case(device.memory.type);
  const BuiltInFile* memory = find_built_in("memories/" + type + ".toml");
  if (memory == nullptr) {
    std::string known;
    for (const BuiltInFile& file : built_in_files()) {
      constexpr std::string_view kFolder = "memories/";
      if (!file.path.starts_with(kFolder)) continue;
      known += fmt::format(" {}",
                           file.path.substr(kFolder.size(), file.path.find('.') - kFolder.size()));
    }
    fail(device.product,
         fmt::format("memory.type '{}' is not one of:{}", device.memory.type, known));
  }
  built_in_reader(*find_built_in(fmt::format("cores/{}.toml", name_of(device.core))))
      .read_defaults(device);
  built_in_reader(*memory).read_defaults(device);
  if (const std::uint32_t simds = device.rules().residency.only_simds_per_cu)
    device.simd.per_cu = simds;
  // A smaller LDS takes the limit on one group down with it, unless the user set that too.
  const std::uint32_t reachable_kib = device.lds.size_kib * device.cus_per_group();
  const auto limit = device.provenance.find("lds.max_group_kib");
  if (limit != device.provenance.end() && limit->second.kind != Kind::user &&
      device.lds.max_group_kib > reachable_kib) {
    device.lds.max_group_kib = reachable_kib;
    limit->second = {Kind::user, "follows lds.size_kib"};
  }
  check_possible(device);
}

}  // namespace clscope::arch
