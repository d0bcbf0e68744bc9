// Decides which groups of a launch are timed, and hands them to the dispatcher.
//
// Groups are timed from the first on, until the chip is full and the caches are warm. If most of
// the launch is then still to come, a few groups are probed, and only some windows of the rest are
// timed: far more of them if the probes were uneven, or the kernel has a loop that could make
// them so. Whenever the windows so far differ too much from each other, the rest are put closer
// together, and they are made longer if the gaps cost them hits. The other groups are executed
// afterwards, and their time is extrapolated.
#pragma once

#include <vector>

#include "sim/timing/chip.h"
#include "sim/timing/group_source.h"
#include "sim/timing/sampling/cache_warming.h"
#include "sim/timing/sampling/extrapolation.h"
#include "sim/timing/sampling/lost_reuse.h"
#include "sim/timing/sampling/probes.h"
#include "sim/timing/sampling/spread.h"
#include "sim/timing/timing_options.h"

namespace clscope::sim::timing {

class GroupSampler final : public GroupSource {
 public:
  GroupSampler(const arch::Device& device, Chip& chip, ActiveLaunch& launch,
               const TimingOptions& options);

  bool has_more() const override { return window_ < windows_.size(); }
  // Another launch's groups would be taken for part of the sample.
  bool needs_whole_chip() const override { return is_sampling_; }
  std::uint64_t next_group(Tick now, bool is_alone) override;
  std::optional<std::uint64_t> sure_to_follow(std::uint64_t group) const override;
  void note_ended_wave(std::uint64_t group, Tick lifetime) override {
    spread_.add_wave(group, lifetime);
  }

  // Once the timed groups have ended: executes the others, unless this is an estimate, and leaves
  // the caches as the whole launch would.
  LaunchTotals finish(ExecutionResult& result);

 private:
  void consider_sampling(Tick now);
  void start_sampling(Tick now, const SampleSize& size, bool has_long_waves);
  // The most groups that are worth timing.
  std::uint64_t largest_sample() const;
  // Gives the first group of the next window, and lets the caches age by the groups before it.
  std::uint64_t leave_window(Tick now);
  void enlarge_sample(Tick now);
  void replace_windows(Tick now, SampleSize size);
  void end_stretch(Tick now);
  TallySnapshot snapshot(Tick now) const;
  std::vector<BlockCount> estimate_all_blocks() const;
  void execute_other_groups(std::span<const std::uint64_t> block_costs);

  const arch::Device& device_;
  const Dispatcher& dispatcher_;
  ActiveLaunch& launch_;
  bool is_estimate_;
  GroupCounts groups_;
  CacheWarming caches_;
  LostReuse lost_reuse_;

  std::vector<SampleWindow> windows_;  // Until sampling starts, one that is the whole launch.
  std::size_t window_ = 0;
  std::uint64_t next_ = 0;    // The next group to start.
  std::uint64_t checkpoint_;  // The group at which to consider sampling again.
  bool is_sampling_ = false;
  Probes probes_;
  bool may_hide_slow_groups_ = false;
  Spread spread_;
  SteadyState steady_;
  // Where the stretch of equally spaced windows that is under way began.
  TallySnapshot stretch_start_;
  std::uint64_t settled_at_ = UINT64_MAX;  // The group from which the first stretch counts.
  std::uint64_t stretch_first_ = 0;
  std::uint64_t timed_before_stretch_ = 0;
};

}  // namespace clscope::sim::timing
