// What can be said of a compiled kernel without running it, as the results describe it.
#pragma once

#include "arch/occupancy.h"
#include "program/build.h"
#include "results/kernel.h"

namespace clscope::sim::analysis {

// Its occupancy is that of groups with `needs`. `with_code` adds the machine code and the occupancy
// curves. The caller fills in the indices.
results::Kernel kernel_record(const arch::Device& device, const program::Kernel& kernel,
                              const arch::GroupNeeds& needs, bool with_code);
results::Occupancy occupancy_record(const arch::Occupancy& occupancy);
results::Source source_record(const program::SourceUnit& unit);
// Adds those of the program's headers that its kernels have code from, and that the record lacks.
void add_quoted_headers(const program::Program& program, results::Source& record);

}  // namespace clscope::sim::analysis
