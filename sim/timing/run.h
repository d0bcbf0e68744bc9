// One launch while it is in the machine.
#pragma once

#include <memory>
#include <optional>

#include "sim/timing/cache.h"
#include "sim/timing/machine.h"
#include "sim/timing/sampling.h"
#include "sim/timing/tally.h"
#include "sim/timing/timed_kernel.h"

namespace clscope::sim::timing {

struct Run {
  // Throws std::invalid_argument when not even one group fits on a compute unit.
  Run(const arch::Device& device, const Launch& launch, const TimingOptions& options,
      std::shared_ptr<const TimedKernel> code);

  const program::Kernel& kernel() const { return execution.kernel(); }
  // Where an object lies in device memory, if it is a buffer or an image there.
  std::optional<AddressRange> range_of(std::uint32_t object) const;
  std::string name_of(std::uint32_t object) const;
  void add_resident_waves(Tick now, int count);

  const Launch& launch;
  TimingOptions options;
  Execution execution;
  std::shared_ptr<const TimedKernel> code;
  arch::Occupancy occupancy;
  Sampler sampler;

  Tick start = 0;
  Tick first_dispatch = 0;
  Tick end = 0;              // Of the last wave that was timed.
  std::uint64_t groups = 0;  // Started so far, like the next two.
  std::uint64_t waves = 0;
  std::uint64_t instructions = 0;
  std::uint64_t resident_waves = 0;
  double wave_ticks = 0;  // Resident waves, summed over time up to `counted_until`.
  Tick counted_until = 0;

  std::vector<StepTally> steps;
  std::vector<MemoryTally> memory;  // By Step::memory_index.
  std::vector<BlockCount> blocks;

  // With TimingOptions::details.
  std::vector<AccessSample> samples;  // By access.
  std::vector<WaveSpan> spans;
  std::vector<ComputeUnitUse> unit_uses;
  std::uint32_t watched_waves = 0;
};

}  // namespace clscope::sim::timing
