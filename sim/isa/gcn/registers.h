// The registers of one GCN or RDNA wave.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "arch/isa/assembly.h"
#include "program/location.h"

namespace clscope::sim::gcn {

inline constexpr unsigned kMostLanes = 64;

struct Registers {
  static constexpr unsigned kVectors = 256;

  unsigned lanes = kMostLanes;
  std::array<std::uint32_t, program::scalar_register::kCount + 1> scalar{};
  std::vector<std::array<std::uint32_t, kMostLanes>> vector =
      std::vector<std::array<std::uint32_t, kMostLanes>>(kVectors);

  // A lane mask takes two scalar registers in a wave of 64, and one in a wave of 32.
  std::uint64_t mask(std::uint32_t first) const {
    return scalar.at(first) | (lanes == 64 ? std::uint64_t{scalar.at(first + 1)} << 32 : 0);
  }
  void set_mask(std::uint32_t first, std::uint64_t bits) {
    scalar.at(first) = bits;
    if (lanes == 64) scalar.at(first + 1) = bits >> 32;
  }
  std::uint64_t exec() const { return mask(program::scalar_register::kExec); }

  // The first 32 or 64 bits of an operand; 0 for one that is left out.
  std::uint64_t value_of(const arch::isa::Operand& operand, unsigned lane) const {
    using Kind = arch::isa::Operand::Kind;
    if (operand.kind != Kind::vector && operand.kind != Kind::scalar) return operand.integer;
    const auto word = [&](std::uint32_t number) -> std::uint64_t {
      return operand.kind == Kind::vector ? vector.at(number)[lane] : scalar.at(number);
    };
    return word(operand.first) | (operand.count > 1 ? word(operand.first + 1) << 32 : 0);
  }
};

}  // namespace clscope::sim::gcn
