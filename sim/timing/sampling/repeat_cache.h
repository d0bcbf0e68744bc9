// In timed mode, lets a launch that a program repeats take the timing of earlier ones, once that
// has settled. Such a launch is executed at full speed.
//
// Launches are repeats if they have the same kernel, sizes and arguments, and follow the same
// launch and transfers. Where the kernel's work depends on its data, a repeat is rehearsed, and
// only timings of a like workload stand for it. A timing has settled when the last few agree. Even
// then a repeat is timed now and then, at growing intervals.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <variant>

#include "sim/timing/launch_timing.h"
#include "sim/timing/memory/cache_hierarchy.h"
#include "sim/timing/memory/transfer.h"
#include "sim/timing/sampling/rehearsal.h"

namespace clscope::sim::timing {

class RepeatCache {
 public:
  // What reuse() has found out about a launch that is to be timed.
  struct Ticket {
    std::size_t key = 0;
    std::optional<Workload> workload;
  };

  RepeatCache(const arch::Device& device, CacheHierarchy& caches)
      : device_(device), caches_(caches) {}

  // Either executes the launch and gives a timing for it, or leaves memory as it is and fills in
  // the ticket. The launch must have the chip to itself.
  std::optional<LaunchTiming> reuse(Ticket& ticket, ActiveLaunch& launch, ExecutionResult& result);
  // For a launch that was timed, completed, and was alone throughout.
  void store(Ticket ticket, const ActiveLaunch& launch, const LaunchTiming& timing);
  void forget(std::size_t key);
  // It must be told of every transfer as it starts.
  void note_transfer(const Transfer& transfer);
  // Brings in what the launches that were reused since the last call would have left in L2 and the
  // Infinity Cache. Call it before a launch is timed.
  void update_caches();

 private:
  struct Sample {
    Workload workload;
    LaunchTiming timing;
  };
  // The use that a launch makes of one buffer.
  struct Footprint {
    AddressRange range;
    std::array<std::uint64_t, kChipCaches> met_bytes{};
    bool is_written = false;
  };
  struct History {
    LaunchTiming first;          // For a repeat that does not complete, and so is like no sample.
    std::deque<Sample> samples;  // The newest is first.
    std::vector<Footprint> footprints;
    std::uint64_t most_instructions = 0;  // That were timed in one launch.
    std::uint64_t reuses = 0;
    std::uint64_t next_check = 0;  // The number of reuses at which it is timed again.
    std::uint64_t misses = 0;      // Rehearsals that were taken back since the last reuse.
  };

  // The key of a launch that was reused, or what a transfer after such a launch wrote.
  using Postponed = std::variant<std::size_t, AddressRange>;

  static bool is_worth_rehearsing(History& history, const ActiveLaunch& launch);
  static const Sample* settled_sample(History& history, const Workload& workload,
                                      const ActiveLaunch& launch);
  void postpone(const Postponed& change);
  void bring_in(const std::vector<Footprint>& footprints, unsigned index);

  const arch::Device& device_;
  CacheHierarchy& caches_;
  std::map<std::size_t, History> histories_;
  std::vector<Postponed> postponed_;  // For update_caches(). Each stands once, at its latest.
  std::array<std::size_t, 1021> recent_keys_{};  // Each at its remainder, which may collide.
  std::uint64_t timed_instructions_ = 0;
  std::size_t held_bytes_ = 0;  // Roughly, of all that has been stored since the last clearing.
};

}  // namespace clscope::sim::timing
