#include "sim/timing/sampling/group_sampler.h"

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
  double most_warming_work = 2e7;  // After this, sampling starts even if the caches are not warm.

  std::uint64_t groups_to_time(const GroupCounts& groups, double work_per_group) const {
    constexpr std::uint64_t kMostGroups = 1 << 20;
    const auto by_work = static_cast<std::uint64_t>(least_work / std::max(work_per_group, 1.0));
    return std::max(least_rounds * groups.round,
                    std::min(kMostGroups, std::max(by_work, groups.total / at_least_one_in)));
  }
};
constexpr Effort kEven{1e6, 10, 12, 4};
constexpr Effort kUneven{3e7, 64, 6, 1024};
constexpr Effort kEvenEstimate{4e5, 3, UINT64_MAX, 4, 4e6};
constexpr Effort kUnevenEstimate{4e6, 12, UINT64_MAX, 256};

constexpr double kLongRoundWork = 1.5e6;  // An estimate makes do with one round of so much work.
constexpr std::uint64_t kLongWaveInstructions = 2500;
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
      caches_(launch, chip.memory().caches),
      // Groups that wait for each other could wait for one that is left out.
      checkpoint_(options.sampling && !launch.kernel().may_wait_for_other_groups
                      ? groups_.round + groups_.round / 4
                      : kNever) {
  if (groups_.total > 0) windows_.push_back({0, groups_.total});
}

std::uint64_t GroupSampler::next_group(Tick now, bool is_alone) {
  if (next_ >= checkpoint_ && is_alone) consider_sampling(now);
  const std::uint64_t group = next_;
  do {
    if (++next_ < windows_[window_].end) continue;
    if (++window_ < windows_.size()) next_ = windows_[window_].first;
  } while (std::ranges::binary_search(probes_.groups, next_));
  if (!has_more() && is_sampling_) steady_.to = snapshot(now);
  return group;
}

TallySnapshot GroupSampler::snapshot(Tick now) const {
  return take_snapshot(launch_, dispatcher_.unfinished_waves(launch_), now);
}

void GroupSampler::consider_sampling(Tick now) {
  checkpoint_ = next_ + std::max(next_ / 3, groups_.round * 3 / 4 + 1);
  const LaunchTally& tally = launch_.tally;
  const double work = work_of(tally);

  // The size of the sample, should the groups turn out to be even.
  const Effort& even = is_estimate_ ? kEvenEstimate : kEven;
  std::uint64_t wanted = even.groups_to_time(groups_, work / next_);
  const bool has_long_rounds = is_estimate_ && work / next_ * groups_.round > kLongRoundWork;
  if (has_long_rounds) wanted = groups_.shortest_window();
  // Long waves hardly notice cold caches, so the first round can be the whole sample.
  const bool has_long_waves = has_long_rounds && groups_.total >= kManyRounds * groups_.round &&
                              tally.instructions >= kLongWaveInstructions * tally.waves;
  // Rows of groups share their edges, which the first row of a window has to fetch alone.
  if (!is_estimate_ && groups_.has_rows())
    wanted = std::max(wanted, std::min(2 * kRowsInWindow * groups_.row, groups_.total / 4));
  if (!is_worth_sampling(groups_, next_, wanted)) return;

  const bool is_warm = caches_.measure(next_);
  const bool waits_for_caches = !is_warm && !has_long_waves && work < even.most_warming_work;
  if (next_ < wanted / 4 || waits_for_caches) return;

  is_sampling_ = true;
  checkpoint_ = kNever;
  steady_.from = snapshot(now);
  windows_ = place_windows(
      groups_, next_,
      {.groups = wanted, .most_windows = even.most_windows, .keeps_phase = !is_estimate_});
  const std::uint64_t probes =
      std::min(is_estimate_ ? wanted / (has_long_waves ? 8 : 4) : wanted, groups_.total / 32);
  probes_ = probe_groups(launch_, windows_, std::clamp<std::uint64_t>(probes, 1, kMostProbes));
  if (probes_.is_uneven) {
    const Effort& uneven = is_estimate_ ? kUnevenEstimate : kUneven;
    const double work_per_group =
        probes_.mean_instructions * work / std::max<std::uint64_t>(tally.instructions, 1);
    windows_ = place_windows(groups_, next_,
                             {.groups = uneven.groups_to_time(groups_, work_per_group),
                              .most_windows = uneven.most_windows,
                              .is_uneven = true,
                              .keeps_phase = !is_estimate_});
  } else if (has_long_waves) {
    windows_ = {{0, next_ + 1}};
    steady_.from = {launch_.first_dispatch, 0, std::vector<OpTally>(tally.ops.size())};
  }
  caches_.prepare_for_sample();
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

void GroupSampler::execute_other_groups() {
  std::vector<std::uint64_t> executed = probes_.groups;
  for (const auto [first, end] : windows_) {
    for (std::uint64_t group = first; group < end; ++group) executed.push_back(group);
  }
  std::ranges::sort(executed);
  executed.erase(std::ranges::unique(executed).begin(), executed.end());
  launch_.execution.run({.repeatable = true, .skip = executed, .resident_groups = groups_.round});
}

LaunchTotals GroupSampler::finish(ExecutionResult& result) {
  const LaunchTally& timed = launch_.tally;
  LaunchTotals totals{is_sampling_, timed.blocks, timed.waves, timed.resident.wave_ticks()};
  const bool extends = is_sampling_ && !launch_.execution.abandoned();
  if (extends && !is_estimate_) execute_other_groups();
  result = launch_.execution.finish();
  if (!extends) return totals;
  totals.blocks = is_estimate_ ? estimate_all_blocks() : result.blocks;
  totals.waves = std::llround(1.0 * timed.waves / timed.groups * groups_.total);
  extrapolate(device_, launch_, steady_, totals);
  caches_.leave_as_after_whole_launch();
  return totals;
}

}  // namespace clscope::sim::timing
