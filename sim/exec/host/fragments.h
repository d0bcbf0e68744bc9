// Cuts a kernel's blocks into the fragments that become host code.
//
// Host code runs a fragment for one chunk of lanes after another, and the interpreter runs each
// instruction for the whole wave. So a fragment ends wherever the difference could show: between
// two accesses that may touch the same bytes, if one of them writes. That keeps the lock-step that
// programs for AMD's cards rely on, and lets the interpreter start a chunk over.
#pragma once

#include <vector>

#include "sim/exec/host/lane_forms.h"

namespace clscope::sim {

std::vector<Fragment> find_fragments(const Lowering& lowering, const HostFacts& facts,
                                     std::span<const program::LaneForm> forms,
                                     program::HostIsa isa);

}  // namespace clscope::sim
