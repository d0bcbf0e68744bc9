// The simulator's results as the JSON objects that docs/results.md describes.
#pragma once

#include "arch/device.h"
#include "arch/occupancy.h"
#include "program/program.h"
#include "report/json.h"
#include "results/timing.h"
#include "sim/exec/faults/kernel_error.h"

namespace clscope::report {

// With `sheet`, also every key and which of them are estimates.
json::object device_record(const arch::Device& device, bool sheet);
json::object source_record(const program::SourceUnit& unit);

// The occupancy is that of `needs`. With `code`, also the machine code and the occupancy curves.
json::object kernel_record(const arch::Device& device, const program::Kernel& kernel,
                           const arch::GroupNeeds& needs, bool code);
json::object occupancy_record(const arch::Occupancy& occupancy);
// Adds the timing's fields to a launch.
void add_timing(json::object& launch, const sim::LaunchTiming& timing);
json::object error_record(const sim::KernelError& error);

}  // namespace clscope::report
