// The one table of a device file's keys, from which loading, --set, validation, the resolved file
// and the reference are all derived.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "arch/device.h"

namespace clscope::arch {

using KeyField = std::variant<std::uint32_t*, double*, bool*, std::string*, Core*>;
using KeyValue = std::variant<std::uint32_t, double, bool, std::string>;

struct Key {
  std::string_view name;
  KeyField (*field)(Device&);
  std::string_view unit;  // Empty for counts, switches and text.
  std::string_view meaning;
  unsigned cores = 0;  // A bit for each Core that has this key.
  double minimum = 0;
  double maximum = 0;
  bool power_of_two = false;
  bool describes_only = false;  // It changes sheets and device queries, and no simulated result.

  static constexpr unsigned bit_of(Core core) { return 1U << static_cast<unsigned>(core); }
  bool applies_to(Core core) const { return (cores & bit_of(core)) != 0; }
  KeyValue value(const Device& device) const;
  std::string text(const Device& device) const;  // As --set takes it.
};

std::span<const Key> keys();
const Key* find_key(std::string_view name);  // Null when there is none.

// The reference of all keys, as a Markdown table.
std::string key_reference();

}  // namespace clscope::arch
