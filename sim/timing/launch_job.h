// Takes one launch from its start to its results: has it sampled and run on the chip, and then
// analysed, or takes its timing from an equal launch. It knows how long the launch takes, while the
// Machine decides when it starts.
#pragma once

#include <optional>

#include "sim/timing/kernel_cache.h"
#include "sim/timing/sampling/estimate_cache.h"
#include "sim/timing/sampling/group_sampler.h"
#include "sim/timing/sampling/repeat_cache.h"

namespace clscope::sim::timing {

class LaunchJob {
 public:
  // Throws std::invalid_argument when not even one group fits on a compute unit.
  LaunchJob(const arch::Device& device, Chip& chip, EstimateCache& estimates, RepeatCache& repeats,
            const KernelCache::Entry& kernel, const Launch& launch, const TimingOptions& options);

  // Gives whether the launch is now on the chip. If not, an equal launch's timing stands for it,
  // and its cycles are known. `is_alone` says that no other hardware queue has a launch.
  // `was_queued` is for Chip::start().
  bool start(Tick time, bool is_alone, bool was_queued);
  bool is(const ActiveLaunch& launch) const { return &launch == &launch_; }
  // Another launch has started while this one runs.
  void note_overlap() { has_overlapped_ = true; }
  // Once the chip has ended the groups that are timed. Its cycles are then known.
  void leave_chip();

  std::uint64_t cycles() const { return cycles_; }
  // The part of them that was simulated, and not extrapolated.
  std::uint64_t simulated_cycles() const { return (launch_.end - launch_.start) / kClock; }
  bool has_untimed_part() const { return totals_.untimed != 0; }
  // `other` ran during this launch's untimed part, which was taken to have the chip to itself.
  void give_way_to(const LaunchJob& other);

  void take_results(bool is_alone, ExecutionResult& execution, LaunchTiming& timing);

 private:
  const arch::Device& device_;
  Chip& chip_;
  EstimateCache& estimates_;
  RepeatCache& repeats_;
  bool is_estimate_;
  bool may_reuse_repeats_;
  bool has_overlapped_ = false;
  std::size_t hash_;
  ActiveLaunch launch_;
  GroupSampler sampler_;
  std::optional<EstimateCache::Key> key_;      // Only if its timing may be reused.
  std::optional<RepeatCache::Ticket> ticket_;  // The same, in timed mode.
  std::optional<LaunchTiming> reused_;
  ExecutionResult execution_;
  LaunchTotals totals_;
  std::uint64_t cycles_ = 0;
};

}  // namespace clscope::sim::timing
