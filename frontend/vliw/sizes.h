// Finds the arithmetic on ids and sizes, which the real cards did in 32 bits.
//
// size_t has 64 bits in every program that clscope compiles, and the IR does not say which values
// have that type. So a 64-bit value counts as a size when it is made from the results of the
// work-item functions, and otherwise only from numbers of 32 bits.
#pragma once

#include <span>

#include "program/program.h"

namespace clscope::frontend::vliw {

class Sizes {
 public:
  explicit Sizes(const program::Kernel& kernel);

  // Whether it is an unsigned operation on sizes whose result depends on their high halves, such as
  // a division, and which may take them to be 0. A sum or a product needs no such help: its high
  // half is dropped when nothing uses it.
  bool ignores_high_halves(const program::Instruction& instruction) const;

 private:
  struct Origin {
    bool is_id = false;  // It comes, at least in part, from a work-item function.
    // How many variables are multiplied in it. Three make an index into a volume. More make a hash
    // or a random number, which needs its 64 bits.
    unsigned factors = 0;
    bool operator==(const Origin&) const = default;
  };
  static constexpr unsigned kTooMany = 4;

  Origin origin_of(const program::Instruction& instruction) const;
  Origin join(std::span<const program::ValueId> values) const;
  bool is_constant_from(program::ValueId value, std::uint64_t least) const;

  const program::Kernel& kernel_;
  std::vector<Origin> origins_;  // These two are by value.
  std::vector<bool> is_argument_;
};

}  // namespace clscope::frontend::vliw
