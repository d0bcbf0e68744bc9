#include "sim/timing/sampling/group_sampler.h"

#include "sim/timing/sampling/loop_bounds.h"
#include "sim/timing/sampling/slow_groups.h"
#include "sim/timing/trace/launch_traces.h"

namespace clscope::sim::timing {
namespace {

constexpr std::uint64_t kNever = UINT64_MAX;

// How much of a launch is timed. Work is counted in instructions of waves, plus requests to memory,
// which is about what simulating costs.
struct Effort {
  double least_work;
  std::uint64_t least_rounds;
  std::uint64_t at_least_one_in;  // So many groups.
  std::uint64_t most_windows;

  std::uint64_t groups_to_time(const GroupCounts& groups, double work_per_group) const {
    constexpr std::uint64_t kMostGroups = 1 << 20;
    const auto by_work = static_cast<std::uint64_t>(least_work / std::max(work_per_group, 1.0));
    return std::max(least_rounds * groups.round,
                    std::min(kMostGroups, std::max(by_work, groups.total / at_least_one_in)));
  }
};
struct Mode {
  Effort even;
  Effort uneven;
  double tolerated_error;    // By Spread::error().
  double tolerated_loss;     // By LostReuse::share_of_time().
  double most_warming_work;  // After this, sampling starts even if the caches are not warm.
};
constexpr Mode kTimed{{1e6, 12, 12, 32}, {3e7, 64, 6, 1024}, 0.007, 0.035, 2e7};
constexpr Mode kEstimate{{4e5, 4, UINT64_MAX, 6}, {4e6, 12, UINT64_MAX, 256}, 0.02, 0.05, 4e6};
// A cache that will end up holding the launch's data is worth so much more patience.
constexpr double kPatienceWithFittingData = 10;

const Mode& mode_of(bool is_estimate) { return is_estimate ? kEstimate : kTimed; }

constexpr double kLongRoundWork = 1.5e6;  // An estimate makes do with one round of so much work.
constexpr std::uint64_t kLongWaveInstructions = 2500;
// Where groups use each other's lines, windows are few and long.
constexpr std::uint64_t kWindowsWithReuse = 4;
constexpr std::uint64_t kRoundsWithReuse = 16;
constexpr std::uint64_t kManyRounds = 12;
constexpr std::uint64_t kMostProbes = 1024;

double work_of(const LaunchTally& tally) {
  double work = tally.instructions;
  for (const MemoryTally& each : tally.memory)
    work += each.busy[Component::lds] == 0 ? each.cost : 0;
  return work;
}

}  // namespace

GroupSampler::GroupSampler(const arch::Device& device, Chip& chip, ActiveLaunch& launch,
                           const TimingOptions& options)
    : device_(device),
      dispatcher_(chip.dispatcher()),
      launch_(launch),
      is_estimate_(options.estimate),
      groups_{.total = launch.execution.group_count(),
              .round = launch.occupancy.resident_groups,
              .row = std::max<std::uint64_t>(
                  launch.launch.global_size[0] / launch.launch.group_size[0], 1)},
      caches_(device, launch, chip.memory().caches),
      lost_reuse_(device, launch),
      // Groups that wait for each other could wait for one that is left out.
      checkpoint_(options.sampling && !launch.kernel().may_wait_for_other_groups
                      ? groups_.round + groups_.round / 4
                      : kNever),
      spread_(groups_.round * kClock *
              std::max(launch.occupancy.waves_per_group / device.dispatch.waves_per_clock,
                       1 / device.dispatch.groups_per_clock)) {
  if (groups_.total > 0) windows_.push_back({0, groups_.total});
}

std::uint64_t GroupSampler::next_group(Tick now, bool is_alone) {
  if (next_ >= checkpoint_ && is_alone) consider_sampling(now);
  if (next_ >= settled_at_) {
    settled_at_ = kNever;
    stretch_start_ = snapshot(now);
    timed_before_stretch_ = launch_.tally.groups;
  }
  const std::uint64_t group = next_;
  do {
    if (++next_ == windows_[window_].end) next_ = leave_window(now);
  } while (std::ranges::binary_search(probes_.groups, next_));
  if (!has_more() && is_sampling_) end_stretch(now);
  return group;
}

// The sample can change at a checkpoint, and at the end of a window.
std::optional<std::uint64_t> GroupSampler::sure_to_follow(std::uint64_t group) const {
  if (!has_more()) return std::nullopt;
  if (group < next_) return next_;
  if (group >= checkpoint_) return std::nullopt;
  while (std::ranges::binary_search(probes_.groups, ++group)) {
  }
  return group < windows_[window_].end ? std::optional(group) : std::nullopt;
}

std::uint64_t GroupSampler::leave_window(Tick now) {
  if (window_ + 1 < windows_.size()) enlarge_sample(now);
  if (++window_ == windows_.size()) return next_;
  const auto [first, end] = windows_[window_];
  caches_.skip(first - next_, launch_.tally.groups);
  // The last round is quicker, because the chip empties during it, and so is not measured.
  const SampleWindow measured{
      first, std::min(end, groups_.total - std::min(groups_.round, groups_.total))};
  if (measured.end >= first + groups_.round / 2) {
    const auto holes = std::ranges::lower_bound(probes_.groups, measured.end) -
                       std::ranges::lower_bound(probes_.groups, first);
    spread_.add_window(measured,
                       (measured.end - first - holes) * launch_.occupancy.waves_per_group);
  }
  return first;
}

void GroupSampler::enlarge_sample(Tick now) {
  const Mode& mode = mode_of(is_estimate_);
  const std::uint64_t length = windows_[window_ + 1].size();
  const std::uint64_t windows_left = windows_.size() - window_ - 1;
  const double share_left = 1 - 1.0 * next_ / groups_.total;
  const auto affordable = static_cast<std::uint64_t>(share_left * largest_sample());
  if (affordable < 2 * windows_left * length) return;
  // With n windows whose neighbours differ by d, the error is about d / 2 / sqrt(n).
  const double needed =
      share_left * std::pow(spread_.between_neighbours() / 2 / mode.tolerated_error, 2);
  if (needed >= 2 * windows_left) {
    const auto count = static_cast<std::uint64_t>(std::min(needed, 1.0 * affordable / length));
    replace_windows(now, {.groups = count * length, .most_windows = count, .is_uneven = true});
  } else if (const double excess = lost_reuse_.share_of_time() / mode.tolerated_loss; excess > 1) {
    // What is lost falls as the windows grow longer.
    const auto groups = static_cast<std::uint64_t>(4 * excess * windows_left * length);
    replace_windows(now, {.groups = std::min(groups, affordable), .most_windows = windows_left});
  }
}

// Those after the one that has just ended.
void GroupSampler::replace_windows(Tick now, SampleSize size) {
  end_stretch(now);
  settled_at_ = kNever;
  size.keeps_phase = !is_estimate_;
  const std::vector<SampleWindow> rest = place_windows(groups_, next_, size);
  windows_.resize(window_ + 1);
  windows_.push_back({next_, rest.front().end});
  windows_.insert(windows_.end(), rest.begin() + 1, rest.end());
}

// A stretch weighs as much as the groups that it left out, for each that it timed.
void GroupSampler::end_stretch(Tick now) {
  const double timed = launch_.tally.groups + 1 - timed_before_stretch_;
  const double passed = (has_more() ? next_ : groups_.total) - stretch_first_;
  TallySnapshot end = snapshot(now);
  steady_.add(*launch_.code, stretch_start_, end,
              std::max(passed - timed, 1.0) / std::max(timed, 1.0));
  stretch_start_ = std::move(end);
  stretch_first_ = next_;
  timed_before_stretch_ = launch_.tally.groups + 1;
}

std::uint64_t GroupSampler::largest_sample() const {
  const LaunchTally& tally = launch_.tally;
  const double instructions =
      std::max(probes_.mean_instructions, 1.0 * tally.instructions / tally.groups);
  const double work_per_group =
      instructions * work_of(tally) / std::max<std::uint64_t>(tally.instructions, 1);
  return mode_of(is_estimate_).uneven.groups_to_time(groups_, work_per_group);
}

TallySnapshot GroupSampler::snapshot(Tick now) const {
  return take_snapshot(launch_, dispatcher_.unfinished_waves(launch_), now);
}

void GroupSampler::consider_sampling(Tick now) {
  checkpoint_ = next_ + std::max(next_ / 3, groups_.round * 3 / 4 + 1);
  const LaunchTally& tally = launch_.tally;
  const double work = work_of(tally);

  // The size of the sample, should the groups turn out to be even.
  const Mode& mode = mode_of(is_estimate_);
  const bool has_reuse = lost_reuse_.has_reuse();
  std::uint64_t for_reuse = has_reuse ? kRoundsWithReuse * groups_.round : 0;
  // Rows of groups share their edges, which the first row of a window has to fetch alone.
  if (!is_estimate_ && groups_.has_rows())
    for_reuse = std::max(for_reuse, std::min(2 * kRowsInWindow * groups_.row, groups_.total / 4));
  // In so short a launch, gaps would save little and could cost much of the reuse.
  if (!is_estimate_ && has_reuse && for_reuse >= groups_.total / 4) return;
  const bool has_long_rounds = is_estimate_ && work / next_ * groups_.round > kLongRoundWork;
  const std::uint64_t wanted =
      has_long_rounds ? groups_.shortest_window()
                      : std::max(mode.even.groups_to_time(groups_, work / next_), for_reuse);
  if (!is_worth_sampling(groups_, next_, wanted)) return;
  // Long waves hardly notice cold caches, so the first round can be the whole sample.
  const bool has_long_waves = has_long_rounds && groups_.total >= kManyRounds * groups_.round &&
                              tally.instructions >= kLongWaveInstructions * tally.waves;

  const CacheWarming::State state = caches_.measure(next_);
  const double patience =
      state == CacheWarming::State::will_hold_data ? kPatienceWithFittingData : 1;
  const bool waits_for_caches = state != CacheWarming::State::warm && !has_long_waves &&
                                work < patience * mode.most_warming_work;
  if (next_ < wanted / 4 || waits_for_caches) return;

  may_hide_slow_groups_ = has_loop_that_varies_by_group(launch_.kernel().code);
  // A probe's group could not be timed any more, so none is taken if all will be.
  if (may_hide_slow_groups_ && !is_worth_sampling(groups_, next_, largest_sample())) return;
  start_sampling(now,
                 {.groups = wanted,
                  .most_windows = has_reuse ? kWindowsWithReuse : mode.even.most_windows,
                  .keeps_phase = !is_estimate_,
                  .settling = groups_.round},
                 has_long_waves);
}

void GroupSampler::start_sampling(Tick now, const SampleSize& size, bool has_long_waves) {
  const Mode& mode = mode_of(is_estimate_);
  is_sampling_ = true;
  checkpoint_ = kNever;
  lost_reuse_.note_first_gap();
  stretch_start_ = snapshot(now);
  stretch_first_ = timed_before_stretch_ = next_;
  windows_ = place_windows(groups_, next_, size);
  const std::uint64_t probes = std::min(
      is_estimate_ ? size.groups / (has_long_waves ? 8 : 4) : size.groups, groups_.total / 32);
  // The fewer the windows, the less they can average out.
  const double tolerated_spread = 2 * mode.tolerated_error * std::sqrt(windows_.size());
  // A probe that finds the launch stuck or stopped looks at the resident groups.
  launch_.traces->complete_turns();
  probes_ =
      probe_groups(device_, launch_, windows_, std::clamp<std::uint64_t>(probes, 1, kMostProbes),
                   lone_block_costs(launch_), tolerated_spread);
  launch_.is_abandoned = launch_.execution.abandoned();
  may_hide_slow_groups_ |=
      has_unseen_loop(launch_.kernel().code, launch_.tally.blocks, probes_.blocks);
  if (probes_.is_uneven || (may_hide_slow_groups_ && !is_estimate_)) {
    windows_ = place_windows(groups_, next_,
                             {.groups = largest_sample(),
                              .most_windows = mode.uneven.most_windows,
                              .is_uneven = true,
                              .keeps_phase = !is_estimate_,
                              .settling = groups_.round});
  } else if (has_long_waves) {
    windows_ = {{0, next_ + 1}};
    stretch_start_ = {launch_.first_dispatch, 0, std::vector<OpTally>(launch_.tally.ops.size()),
                      std::vector<MemoryTally>(launch_.tally.memory.size())};
    stretch_first_ = timed_before_stretch_ = 0;
  }
  // The groups from before the first gap stay on the chip for another round, and met other caches.
  if (windows_.size() > 3 && windows_[1].size() > windows_[2].size())
    settled_at_ = windows_[1].first + groups_.round;
}

// The probes stand for uneven groups better than the windows do.
std::vector<BlockCount> GroupSampler::estimate_all_blocks() const {
  const LaunchTally& timed = launch_.tally;
  const std::vector<BlockCount>& seen = probes_.is_uneven ? probes_.blocks : timed.blocks;
  const double scale = 1.0 * (groups_.total - timed.groups) /
                       (probes_.is_uneven ? probes_.groups.size() : timed.groups);
  std::vector<BlockCount> blocks = timed.blocks;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    blocks[i].waves += std::llround(seen[i].waves * scale);
    blocks[i].lanes += std::llround(seen[i].lanes * scale);
  }
  return blocks;
}

void GroupSampler::execute_other_groups(std::span<const std::uint64_t> block_costs) {
  std::vector<std::uint64_t> executed = probes_.groups;
  for (const auto [first, end] : windows_) {
    for (std::uint64_t group = first; group < end; ++group) executed.push_back(group);
  }
  std::ranges::sort(executed);
  executed.erase(std::ranges::unique(executed).begin(), executed.end());
  const double of_usual_group = launch_.tally.resident.wave_ticks() / launch_.tally.groups;
  launch_.execution.run({.repeatable = true,
                         .skip = executed,
                         .resident_groups = groups_.round,
                         .block_costs = block_costs,
                         .costly = static_cast<std::uint64_t>(2 * of_usual_group)});
}

LaunchTotals GroupSampler::finish(ExecutionResult& result) {
  const LaunchTally& timed = launch_.tally;
  LaunchTotals totals{is_sampling_, timed.blocks, timed.waves, timed.resident.wave_ticks()};
  const bool extends = is_sampling_ && !launch_.execution.abandoned();
  if (extends && !is_estimate_) execute_other_groups(lone_block_costs(launch_));
  result = launch_.execution.finish();
  if (!extends) return totals;
  totals.blocks = is_estimate_ ? estimate_all_blocks() : result.blocks;
  totals.waves = std::llround(1.0 * timed.waves / timed.groups * groups_.total);
  extrapolate(device_, launch_, steady_, totals);
  totals.sampling_error =
      spread_.error(groups_.total) +
      lost_reuse_.share_of_time() * (1 - 1.0 * timed.groups / groups_.total) / 2;
  result.costly_groups.insert(result.costly_groups.end(), probes_.costs.begin(),
                              probes_.costs.end());
  wait_for_slow_groups(launch_, result.costly_groups, totals);
  totals.may_hide_slow_groups = is_estimate_ && (may_hide_slow_groups_ || probes_.is_uneven) &&
                                timed.groups + probes_.groups.size() < groups_.total;
  caches_.leave_as_after_whole_launch(groups_.total - windows_.back().end);
  weigh_tally(steady_, launch_);
  return totals;
}

}  // namespace clscope::sim::timing
