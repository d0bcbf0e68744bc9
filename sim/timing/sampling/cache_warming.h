// Keeps L2 and the Infinity Cache true to the whole launch while only a sample of it is timed. It
// says when they have warmed up, and does to them what the groups that are left out would have
// done.
#pragma once

#include <array>
#include <vector>

#include "sim/timing/active_launch.h"
#include "sim/timing/memory/cache_hierarchy.h"

namespace clscope::sim::timing {

class CacheWarming {
 public:
  CacheWarming(const ActiveLaunch& launch, CacheHierarchy& caches)
      : launch_(launch), caches_(caches) {}

  // Measures how fast the caches have filled since the last call, forecasts from that what the
  // whole launch will bring in, and gives whether they are warm. `started` groups have been
  // started.
  bool measure(std::uint64_t started);
  // Before the sample: drops what the launch would have pushed out before it came to read it.
  void prepare_for_sample();
  // After it: leaves the ends of the buffers that the launch streams through, as far as they fit.
  void leave_as_after_whole_launch();

 private:
  // Bytes brought into each cache, by Kernel::objects. One more entry is for accesses of no object.
  using Fills = std::vector<std::array<double, kChipCaches>>;

  Fills fills_so_far() const;
  // The object's range, if the launch will bring at least half of it into the cache.
  std::optional<AddressRange> streamed_range(std::uint32_t object, unsigned cache) const;

  const ActiveLaunch& launch_;
  CacheHierarchy& caches_;
  std::uint64_t measured_at_ = 0;  // In groups started.
  Fills measured_;
  Fills forecast_;
};

}  // namespace clscope::sim::timing
