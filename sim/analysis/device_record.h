// A card as the results describe it.
#pragma once

#include "arch/device.h"
#include "results/device.h"

namespace clscope::sim::analysis {

// The sheet adds every key, and which of them are estimates.
results::Device device_record(const arch::Device& device, bool with_sheet);

}  // namespace clscope::sim::analysis
