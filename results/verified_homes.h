// What --verify-homes found in one launch.
#pragma once

#include "results/record.h"

namespace clscope::results {

// clang-format off
CLSCOPE_RECORD(WrongHome,
  (std::uint64_t, variable_index, "In the kernel's `variables`."),
  (std::string, variable, "Its name, with the part that the range is for."),
  (std::string, place, "Where the range says that it is."),
  (std::uint32_t, position, "In `code`: the first instruction before which it was not there."),
  (std::uint32_t, wave, "In the group."),
  (std::uint32_t, lane, "In that wave."),
  (std::uint32_t, expected, "The bits that the wave code gives. For a variable in memory, one byte."),
  (std::uint32_t, found, "The bits that the place held."))

CLSCOPE_RECORD(VerifiedVariable,
  (std::uint64_t, ranges, "How many it has."),
  (std::uint64_t, checked, "Those that were compared."))

CLSCOPE_RECORD(VerifiedHomes,
  (std::uint64_t, checked, "Ranges that were compared with their variable at least once."),
  (std::uint64_t, wrong, "Those of them that differed."),
  (std::uint64_t, instructions, "The machine instructions that the group's waves ran."),
  (std::optional<bool>, same_results,
   "Whether the machine code left global memory as the wave code did. Absent if stepping stopped."),
  (std::optional<std::string>, difference, "The first word of memory that differs."),
  (std::optional<std::string>, stopped, "Why the group was not stepped to its end."),
  (std::vector<WrongHome>, wrong_ranges, "One for each wrong range."),
  (std::vector<VerifiedVariable>, variables, "One for each of the kernel's `variables`, in their order."))
// clang-format on

}  // namespace clscope::results
