// One GCN or RDNA instruction, read from its text as LLVM prints it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clscope::arch::isa {

// What an instruction's meaning depends on, besides its text.
struct Chip {
  unsigned generation = 0;  // 6 for gfx600, 12 for gfx1201.
  unsigned wave_size = 64;
};

struct Operand {
  enum class Kind : std::uint8_t {
    none,     // "off" or "null".
    vector,   // Registers, from `first` on.
    scalar,   // The same. Special registers have the numbers of program::scalar_register.
    integer,  // A literal, or the constant that an aperture's register holds.
    real,
    list,   // Vector registers that need not be neighbours: "[v0, v4]".
    other,  // A label, a symbol or "hwreg(...)": see `text`.
  };
  enum class Half : std::uint8_t { whole, low, high };

  Kind kind = Kind::none;
  std::uint32_t first = 0;
  std::uint32_t count = 1;
  std::int64_t integer = 0;
  double real = 0;
  Half half = Half::whole;
  bool is_negated = false;
  bool is_absolute = false;
  bool is_sign_extended = false;
  std::vector<std::uint32_t> listed;
  std::string text;

  // The numbers of its vector or scalar registers.
  std::vector<std::uint32_t> registers() const;
};

// "offset:16", "op_sel:[0,1]" or "clamp".
struct Modifier {
  std::string name;
  std::string value;
};

struct Assembly {
  std::string mnemonic;  // Without the suffix of its encoding, such as _e32 or _sdwa.
  std::vector<Operand> operands;
  std::vector<Modifier> modifiers;

  // Null if the instruction lacks it.
  const std::string* modifier(std::string_view name) const;
  bool has(std::string_view name) const { return modifier(name) != nullptr; }
  std::int64_t number(std::string_view name, std::int64_t otherwise = 0) const;
};

// One instruction, or the two halves of a dual-issue pair.
std::vector<Assembly> parse_assembly(std::string_view text);

// A whole text as a decimal or hexadecimal number.
std::optional<std::int64_t> parse_integer(std::string_view text);
// The items between the outermost brackets of "[0,1]" or "hwreg(HW_REG_MODE, 4, 2)".
std::vector<std::string_view> items_of(std::string_view text);

}  // namespace clscope::arch::isa
