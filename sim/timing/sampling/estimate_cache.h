// In estimate mode, remembers the timing of launches, so that an equal launch need not be
// simulated. Its keys also serve timed mode's RepeatCache.
//
// Two launches are equal if they have the same kernel, sizes and arguments, and find the same data
// in the caches. What the caches hold is taken to follow from the launch before and the transfers
// since. That condition is dropped for a launch to which the caches cannot matter.
#pragma once

#include <map>

#include "sim/exec/launch/launch.h"
#include "sim/timing/launch_timing.h"
#include "sim/timing/memory/transfer.h"
#include "sim/timing/timing_options.h"

namespace clscope::sim::timing {

class EstimateCache {
 public:
  // Hashes of a launch.
  struct Key {
    std::size_t alone = 0;
    std::size_t with_history = 0;
  };
  // `kernel` is a number that no other kernel has had. Only in estimate mode do details
  // change the hash.
  static std::size_t hash_of(std::uint64_t kernel, const Launch& launch,
                             const TimingOptions& options);

  explicit EstimateCache(const arch::Device& device);

  // It must be told of every transfer and launch as it starts, whatever the mode.
  void note_transfer(const Transfer& transfer);
  Key note_launch(std::size_t hash, bool was_queued);

  const LaunchTiming* find(const Key& key) const;  // Null when there is none.
  void store(const Key& key, const LaunchTiming& timing);

 private:
  bool depends_on_caches(const LaunchTiming& timing) const;

  std::uint64_t cache_bytes_;
  std::size_t history_ = 0;
  std::map<std::size_t, LaunchTiming> timings_;  // By either hash of a Key.
};

}  // namespace clscope::sim::timing
