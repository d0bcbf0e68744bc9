// One launch as the hardware sees it: its code, the room that its groups need, the executor that
// says what its waves do, and the place where its counts are kept.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "arch/occupancy.h"
#include "sim/timing/cu/barrier.h"
#include "sim/timing/detail_recorder.h"
#include "sim/timing/memory/address_range.h"
#include "sim/timing/tally.h"
#include "sim/timing/timed_kernel.h"

namespace clscope::sim::timing {

class LaunchTraces;

struct ActiveLaunch {
  // Throws std::invalid_argument when not even one group fits on a compute unit.
  ActiveLaunch(const arch::Device& device, const Launch& launch,
               std::shared_ptr<const TimedKernel> code, bool records_details);

  const program::Kernel& kernel() const { return execution.kernel(); }
  // Where one of Kernel::objects lies in video memory, if it is a buffer or an image there.
  std::optional<AddressRange> range_of(std::uint32_t object) const;
  // Whether the access is to one of `cached_host_memory`.
  bool caches_in_host_memory(const AccessRecord& access) const;
  std::string name_of(std::uint32_t object) const;
  // The launch's fixed cost, during which no wave runs.
  Tick overhead() const { return first_dispatch - start; }

  std::uint32_t index_of(const TimedOp& op) const { return &op - code->ops.data(); }
  OpTally& tally_of(const TimedOp& op) { return tally.ops[index_of(op)]; }

  const Launch& launch;
  Execution execution;
  std::shared_ptr<const TimedKernel> code;
  arch::GroupNeeds needs;
  arch::Occupancy occupancy;
  std::vector<AddressRange> cached_host_memory;  // Its coarse-grained arguments that are there.

  LaunchTraces* traces = nullptr;  // While it is on the chip.
  bool is_abandoned = false;       // As `execution` says, but quicker to ask.
  std::uint64_t scratch_stride;    // In bytes, from one wave slot's scratch to the next's.

  std::unique_ptr<DetailRecorder> details;  // Null unless they were asked for.

  // The rest changes all the time, so it shares no line of the host's caches with what other
  // threads read.
  alignas(128) Tick start = 0;
  Tick first_dispatch = 0;  // When its first group may start.
  Tick end = 0;             // Of the last wave that has ended.

  std::optional<Barrier> global_sync;  // Where the first wave of each group meets the others.

  LaunchTally tally;
};

}  // namespace clscope::sim::timing
