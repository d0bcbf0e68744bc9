// --verify-homes: runs a launch's first group twice, in the wave code and in the machine code, and
// compares every range of every variable, and then the results.
//
//   launch_copy.h      the memory that both runs use, so that the launch's own is untouched
//   card_arithmetic.h  makes the wave code round as the card does
//   wave_trace.h       runs the wave code, and keeps the values that ranges name
//   range_check.h      compares them with the registers, before each machine instruction
//   object_check.h     does the same for variables in memory
//   tolerance.h        how far a float may differ
#pragma once

#include "results/verified_homes.h"
#include "sim/exec/launch/launch.h"

namespace clscope::sim {

// The machine instructions that a group's waves may run together.
inline constexpr std::uint64_t kStepBudget = 1'000'000;

// Call it before the launch itself runs. It does not throw: the result says what stopped it.
results::VerifiedHomes verify_homes(const Launch& launch, std::uint64_t budget = kStepBudget);

}  // namespace clscope::sim
