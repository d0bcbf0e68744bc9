// The instruction cache that a few compute units share. A wave that misses it fetches
// `instruction_cache.lines_in_flight` lines at a time from L2, and executes the first of them while
// the next are on their way.
//
// A kernel is timed as if it had run before, as measured kernels have. So its code is in L2, and
// code that fits in this cache is never fetched at all.
#pragma once

#include "sim/timing/cu/wave.h"
#include "sim/timing/memory/cache_hierarchy.h"

namespace clscope::sim::timing {

class InstructionCache {
 public:
  InstructionCache(const arch::Device& device, CacheHierarchy& caches);

  PendingAccess fetch(const Wave& wave, const TimedOp& op);

 private:
  CacheHierarchy& caches_;
  Cache tags_;
  std::uint32_t lines_in_flight_;
};

}  // namespace clscope::sim::timing
