// Writes a card as a device file that stands alone.
#include <fmt/core.h>

#include "arch/catalogue.h"
#include "arch/device_file.h"
#include "arch/keys.h"

namespace clscope::arch {
namespace {

// As a TOML string.
std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\' || (letter >= 0 && letter < ' ') || letter == '\x7f') {
      result += fmt::format("\\u{:04x}", int{letter});
    } else {
      result += letter;
    }
  }
  return result + '"';
}

std::string remark_on(const Provenance& from) {
  switch (from.kind) {
    case Provenance::Kind::estimate: return "estimate";
    case Provenance::Kind::fitted: return "fitted to " + from.text;
    case Provenance::Kind::user: return "set by the user";
    case Provenance::Kind::sourced: break;
  }
  return from.text;
}

}  // namespace

std::string resolved_toml(const Device& device) {
  std::string text = fmt::format("format = {}\n", kDeviceFormat);
  std::string_view table;
  for (const Key& key : keys()) {
    if (!key.applies_to(device.core)) continue;
    const std::size_t dot = key.name.find('.');
    if (dot != std::string_view::npos && key.name.substr(0, dot) != table) {
      table = key.name.substr(0, dot);
      text += fmt::format("\n[{}]\n", table);
    }
    const bool is_text = std::holds_alternative<std::string>(key.value(device));
    const std::string line = fmt::format("{} = {}", key.name.substr(dot + 1),
                                         is_text ? quoted(key.text(device)) : key.text(device));
    const std::string remark = remark_on(device.provenance.find(key.name)->second);
    text += remark.empty() ? line + "\n" : fmt::format("{:<36} # {}\n", line, remark);
  }
  return text;
}

}  // namespace clscope::arch
