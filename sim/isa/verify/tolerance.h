// How far the card's result of an operation may be from the wave code's, given the same operands.
#pragma once

#include <cstdint>
#include <vector>

#include "program/wave_code.h"

namespace clscope::sim {

// Each allows all that those before it do.
enum class Tolerance : std::uint8_t {
  exact,
  any_nan,     // A NaN's sign and payload are not defined.
  any_zero,    // Nor is the sign of the lesser of two zeros.
  last_bits,   // An approximation, good to 4 units in the last place.
  last_angle,  // The hardware's sine and cosine, which OpenCL allows an absolute error of 2^-11.
};

// By value. A phi or a select has the widest of the values that it may be.
std::vector<Tolerance> find_tolerances(const program::WaveCode& code);

bool is_within(Tolerance tolerance, program::Width width, std::uint64_t expected,
               std::uint64_t found);

}  // namespace clscope::sim
