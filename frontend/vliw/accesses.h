// Lowers the wave code's memory accesses to fetches, stores, LDS operations and indexed moves.
#pragma once

#include <span>

#include "frontend/vliw/builder.h"
#include "frontend/vliw/memory_plan.h"

namespace clscope::frontend::vliw {

// Values of Node::order. Each spill slot has its own, from kFirstSpillOrder on.
inline constexpr std::uint32_t kGlobalOrder = 1;
inline constexpr std::uint32_t kLdsOrder = 2;
inline constexpr std::uint32_t kScratchOrder = 3;
inline constexpr std::uint32_t kArrayOrder = 4;
inline constexpr std::uint32_t kGdsOrder = 5;
inline constexpr std::uint32_t kFirstSpillOrder = 6;

// Gives the instruction's results. `result_is_used` matters for atomics.
std::vector<Halves> lower_access(Builder& b, const program::Instruction& instruction,
                                 const program::Access& access, const Route& route,
                                 std::span<const Halves> in, bool result_is_used);

}  // namespace clscope::frontend::vliw
