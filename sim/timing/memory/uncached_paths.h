// TeraScale's two ways to video memory that go round the caches. The FastPath takes a request at a
// time. The CompletePath can also do atomics and stores of under 32 bits, but takes a dword at a
// time. Each memory channel has one unit that serves both.
#pragma once

#include <vector>

#include "sim/timing/memory/cache_hierarchy.h"

namespace clscope::sim::timing {

class UncachedPaths {
 public:
  UncachedPaths(const arch::Device& device, CacheHierarchy& caches, VideoMemory& video_memory);

  // A load or a store of one burst.
  void access(RequestBatch& batch, const Request& request, bool writes, bool is_complete_path);
  // Only the request's way through the unit. Gives the time at which that has served it.
  Tick pass_through(RequestBatch& batch, const Request& request, bool is_complete_path);

 private:
  CacheHierarchy& caches_;  // Whose wires, MSHRs and TLB these paths share.
  VideoMemory& video_memory_;
  std::uint32_t burst_bytes_;
  Tick per_fast_request_;
  Tick per_complete_dword_;
  std::vector<Server> units_;  // By channel.
};

}  // namespace clscope::sim::timing
