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

class DetailRecorder {
 public:
  DetailRecorder(const arch::Device& device, const ActiveLaunch& launch);

  // `processor` is the number of a GroupProcessor.
  void group_started(std::uint32_t processor, Tick now);
  void wave_ended(std::uint32_t processor, Tick time);

  // Gives the number under which to record a new wave's spans; kNone if it is not to be traced.
  std::uint32_t trace_wave(std::uint32_t processor, std::uint32_t simd, std::uint64_t group);
  void add_span(std::uint32_t traced_wave, Tick from, Tick to, Cause cause, program::SiteId site);

  // The costs are clocks of the LDS, or requests to memory.
  void add_access(const TimedOp& op, const AccessRecord& access, std::uint32_t cost,
                  std::uint32_t ideal_cost, bool in_lds);

  // Fills in the result's `compute_units`, and the `accesses` and `waves` of its details.
  void copy_to(LaunchTiming& timing) const;

 private:
  struct TracedWave {
    std::uint32_t simd = 0;
    std::uint64_t group = 0;
    std::uint32_t last_span = program::kNone;
    Cause last_cause{};
  };

  std::uint64_t cycle_of(Tick time) const;

  const arch::Device& device_;
  const ActiveLaunch& launch_;
  DramAddressMap dram_map_;
  std::vector<results::AccessSample> accesses_;  // By WaveCode::accesses.
  std::vector<TracedWave> waves_;
  std::vector<results::WaveSpan> spans_;
  std::vector<ComputeUnitUse> processors_;
};

}  // namespace clscope::sim::timing
