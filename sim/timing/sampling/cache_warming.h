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
  CacheWarming(const arch::Device& device, const ActiveLaunch& launch, CacheHierarchy& caches)
      : device_(device), launch_(launch), caches_(caches) {}

  enum class State : std::uint8_t { warm, warming, will_hold_data };

  // Measures how fast the caches have filled since the last call, and says from that whether they
  // are warm. So many groups have been `started`.
  State measure(std::uint64_t started);
  // Ages the caches by what so many groups would bring in, at the rate since the last call of
  // either.
  void skip(std::uint64_t groups, std::uint64_t started);
  // After the sample, and so many more groups: leaves the ends of the buffers that the launch
  // streams through, as far as they fit.
  void leave_as_after_whole_launch(std::uint64_t groups);

 private:
  // Bytes of the lines of each cache, by Kernel::objects. Two more entries are for accesses of no
  // object, and for scratch.
  using Bytes = std::vector<std::array<double, kChipCaches>>;
  // One of MemoryTally's counts of such bytes.
  struct Flow {
    std::array<std::uint64_t, kChipCaches> MemoryTally::* count;
    Bytes measured;
    Bytes rates;  // For each group.
  };

  std::size_t entries() const { return launch_.kernel().objects.size() + 2; }
  std::size_t entry_of(const MemoryTally& tally) const;
  std::optional<AddressRange> range_of(std::size_t entry) const;
  // Whether the launch goes on using all that it has met of it, in the cache of this index.
  bool is_in_constant_use(std::size_t entry, unsigned index) const;
  Bytes so_far(const Flow& flow) const;
  void update_rates(std::uint64_t started);
  void leave_streamed_buffers(unsigned index);

  const arch::Device& device_;
  const ActiveLaunch& launch_;
  CacheHierarchy& caches_;
  std::uint64_t measured_at_ = 0;  // In groups started.
  Flow filled_{&MemoryTally::filled_bytes};
  Flow met_{&MemoryTally::met_bytes};
  std::array<double, kChipCaches> aged_{};
  Bytes skipped_;  // What the groups that were left out would have met.
};

}  // namespace clscope::sim::timing
