// Wave code leaves some rounding to the card: whether a multiply-add is fused, and how a quotient
// is approximated. Such a difference would grow from one operation to the next, until a branch went
// another way. So the copy of the wave code that machine code is compared with rounds as the card
// does.
#pragma once

#include <cstdint>
#include <vector>

#include "program/program.h"

namespace clscope::sim {

// What the kernel's single-precision `fmad` instructions become.
enum class Fusion : std::uint8_t { fused, rounded_twice };

// The likelier first. There are two if the machine code does not show which the back end chose.
std::vector<Fusion> possible_fusions(const program::Kernel& kernel);

// Values keep their numbers.
void round_as_card(program::Kernel& kernel, Fusion fusion);

}  // namespace clscope::sim
