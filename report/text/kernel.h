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

// With its function, if that is not the kernel.
std::string name_in(const results::Variable& variable, std::string_view kernel);
// `achieved` is the mean of the waves that a CU held in a launch.
std::string occupancy_text(const results::Occupancy& occupancy,
                           std::optional<double> achieved = std::nullopt);
std::string resources_text(const results::Resources& used);
// A warning that names the opcodes, as a paragraph. Empty if there is none.
std::string unknown_opcodes_note(const std::optional<results::Strings>& opcodes);
// Every variable, with its reason.
std::string variables_table(KernelVariables kernel, const Style& style = {});
std::string remarks_table(std::span<const results::Remark> remarks, const Style& style = {});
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
