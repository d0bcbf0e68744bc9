// The instruction cache that a few compute units share. A wave that misses it fetches
// `instruction_cache.lines_in_flight` lines at a time, through the caches that scalar loads use,
// and executes the first of them while the next are on their way. Code stays in the cache from one
// launch to the next.
#pragma once

#include <vector>

#include "sim/timing/cu/wave.h"
#include "sim/timing/memory/cache_hierarchy.h"

namespace clscope::sim::timing {

class InstructionCache {
 public:
  InstructionCache(const arch::Device& device, CacheHierarchy& caches, std::uint32_t first_cu);

  // A short cut: true if the op's code is here, and so need not be fetched.
  bool has_settled(const TimedKernel& code, const TimedOp& op) const {
    return code.serial == settled_kernel_ && is_settled_[op.operand] != 0;
  }
  PendingAccess fetch(const Wave& wave, const TimedOp& op);

 private:
  CacheHierarchy& caches_;
  Cache tags_;
  std::uint32_t lines_in_flight_;
  std::uint32_t first_cu_;
  // For the kernel that was fetched last, if all of it fits: which of its fetches have hit.
  std::uint64_t settled_kernel_ = UINT64_MAX;
  std::vector<std::uint8_t> is_settled_;
};

}  // namespace clscope::sim::timing
