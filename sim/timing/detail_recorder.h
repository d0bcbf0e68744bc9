// Records what only the HTML report and traces show of a launch: what the waves of the first
// compute unit did when, when each compute unit was at work, and the lanes' addresses at the
// costliest run of each access. It only watches, so it changes no time.
#pragma once

#include <vector>

#include "sim/exec/launch/execution.h"
#include "sim/timing/launch_timing.h"
#include "sim/timing/memory/dram_address_map.h"
#include "sim/timing/timed_kernel.h"

namespace clscope::sim::timing {

struct ActiveLaunch;

// The costliest run of each access of the wave code.
class AccessSamples {
 public:
  // Of equally costly runs, the one of the lowest rank is kept, whichever thread met it.
  struct Rank {
    std::uint64_t group = 0;
    std::uint32_t wave = 0;
    std::uint64_t turn = 0;

    auto operator<=>(const Rank&) const = default;
  };

  AccessSamples(const arch::Device& device, const ActiveLaunch& launch);

  // The costs are clocks of the LDS, or requests to memory.
  void add(const TimedOp& op, const AccessRecord& access, std::uint32_t cost,
           std::uint32_t ideal_cost, bool in_lds, const Rank& rank);
  void merge(const AccessSamples& other);
  std::vector<results::AccessSample> all() const;

 private:
  struct Entry {
    bool gives_way_to(std::uint32_t cost, const Rank& other) const {
      return cost > sample.cost || (cost == sample.cost && other < rank);
    }

    results::AccessSample sample;
    Rank rank;
  };

  const arch::Device& device_;
  const ActiveLaunch& launch_;
  DramAddressMap dram_map_;
  std::vector<Entry> entries_;  // By WaveCode::accesses.
};

class DetailRecorder {
 public:
  DetailRecorder(const arch::Device& device, const ActiveLaunch& launch);

  // `processor` is the number of a GroupProcessor.
  void group_started(std::uint32_t processor, Tick now);
  void wave_ended(std::uint32_t processor, Tick time);

  // Gives the number under which to record a new wave's spans; kNone if it is not to be traced.
  std::uint32_t trace_wave(std::uint32_t processor, std::uint32_t simd, std::uint64_t group);
  void add_span(std::uint32_t traced_wave, Tick from, Tick to, Cause cause, program::SiteId site);

  // Fills in the result's `compute_units`, and the `accesses` and `waves` of its details.
  void copy_to(LaunchTiming& timing) const;

  AccessSamples accesses;

 private:
  struct TracedWave {
    std::uint32_t simd = 0;
    std::uint64_t group = 0;
    std::uint32_t last_span = program::kNone;
    Cause last_cause{};
  };

  std::uint64_t cycle_of(Tick time) const;

  const ActiveLaunch& launch_;
  std::vector<TracedWave> waves_;
  std::vector<results::WaveSpan> spans_;
  std::vector<ComputeUnitUse> processors_;
};

}  // namespace clscope::sim::timing
