// The parts that several text reports share.
#pragma once

#include <span>

#include "report/text/source_lines.h"
#include "report/text/table.h"
#include "results/device.h"
#include "results/kernel.h"

namespace clscope::report {

// The variables of a kernel, or of one launch of it.
struct KernelVariables {
  std::string_view kernel;
  std::span<const results::Variable> variables;
};

std::string occupancy_text(const results::Occupancy& occupancy);
std::string resources_text(const results::Resources& used);
// A warning that names the opcodes, as a paragraph. Empty if there is none.
std::string unknown_opcodes_note(const std::optional<results::Strings>& opcodes);
// Shows at most `most` variables, leaving out those in registers first.
std::string variables_table(KernelVariables kernel, std::size_t most);
// The variables that are live where the most vector registers are.
std::string peak_text(const results::RegisterPeak& peak, bool is_vliw);
// What each spill slot holds, with its stores and reloads by line. Empty if nothing is spilled.
std::string spills_table(const results::Kernel& kernel);
// The card's changed keys, and the changes that the compiler could not follow.
std::string device_notes(const results::Device& device);

// The homes of the variables of several builds of one kernel, a column for each.
Table homes_side_by_side(const results::Strings& labels, std::span<const KernelVariables> builds,
                         bool only_differences);

// Machine code among its source lines. TeraScale's bundles have a column for each slot.
std::string listing_text(const results::Kernel& kernel, const results::Device& device,
                         const SourceLines& source);

}  // namespace clscope::report
