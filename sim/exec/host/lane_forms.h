// Finds the values that are affine in the lane's number. An access through such an index is checked
// at its two ends, and needs no gather.
#pragma once

#include <compare>
#include <vector>

#include "program/host_plan.h"
#include "sim/exec/lower/decoded_kernel.h"

namespace clscope::sim {

inline constexpr std::uint64_t kMostNarrowItems = 1 << 30;

// What host code takes as known, beyond the launch's shape.
struct HostFacts {
  unsigned lanes = kLanes;           // Work-items in each host wave.
  bool has_narrow_ids = true;        // No dimension has over kMostNarrowItems.
  bool objects_may_overlap = false;  // As when one buffer is passed as two arguments.
  auto operator<=>(const HostFacts&) const = default;
};

// By value.
std::vector<program::LaneForm> find_lane_forms(const Lowering& lowering, const HostFacts& facts);

}  // namespace clscope::sim
