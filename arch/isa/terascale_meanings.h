// What each TeraScale ALU opcode computes, in terms of wave operations.
#pragma once

#include <cstdint>
#include <string_view>

#include "program/wave_code.h"

namespace clscope::arch::isa {

// How a card does its single-precision arithmetic.
struct FloatUnit {
  bool flushes_subnormals = false;
  // For exp2, log2, sin and cos, which have no one right answer.
  std::uint32_t (*approximate)(program::Op op, std::uint32_t bits, bool flushes) = nullptr;
};

// Where an operation's operands and results are among the slots of its bundle.
enum class SlotUse : std::uint8_t {
  one,  // Each slot that has the opcode computes it from its own operands.
  // An fp64 operation, in xy or zw, or in all four slots. The last slot has the low halves of the
  // operands and the others the high halves. x and z give a double's low half, and y and w its high
  // half. A result of 32 bits is in every slot.
  two,
  four,
  frexp,  // As `four`, but y gives the exponent, and zw the fraction.
};

struct TerascaleMeaning {
  SlotUse slots = SlotUse::one;
  std::uint64_t (*compute)(const FloatUnit& unit, std::uint64_t a, std::uint64_t b,
                           std::uint64_t c) = nullptr;
};

// Null for an opcode that is not arithmetic. A PRED_SET opcode gives the predicate.
const TerascaleMeaning* find_terascale_meaning(std::string_view opcode);

}  // namespace clscope::arch::isa
