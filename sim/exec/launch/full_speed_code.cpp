#include "sim/exec/launch/full_speed_code.h"

#include <algorithm>
#include <utility>

#include "sim/exec/launch/loaded_state.h"

namespace clscope::sim {
namespace {

// Host code would not shorten a launch by this much, so it does not count towards compiling.
constexpr std::chrono::microseconds kShortLaunch{50};
// The thread may have been off its core during any one reading, so an estimate takes the quickest
// of at least this many.
constexpr unsigned kFewestReadings = 3;

// Small groups share a wave if nothing could tell that they ran in lock-step. They must be lines,
// so that an error's first lane is its lowest work-item.
bool may_pack_groups(const LaunchState& launch) {
  const std::uint64_t items = launch.group_items;
  return items == launch.launch.group_size[0] &&
         items <= std::min(kLanes / 2, launch.program.wave_size) &&
         launch.groups[0] * items >= kLanes && launch.decoded->shape.has_even_groups &&
         !launch.decoded->has_barrier && launch.local_bytes == 0 &&
         !launch.kernel.depends_on_group_order;
}

}  // namespace

FullSpeedCode::FullSpeedCode(const LaunchState& launch, const RunOptions& options, bool is_observed)
    : interpreted(launch.decoded) {
  const program::Kernel& kernel = launch.kernel;
  const unsigned wave_size = launch.program.wave_size;
  const bool may_share_wave = !interpreted->crosses_lanes && !kernel.may_wait_for_other_groups;
  lanes = may_share_wave && 2 * wave_size == kLanes ? kLanes : wave_size;
  if (is_observed) return;

  LoadedProgram::State& program = launch.launch.program->state();
  // The costs of packed groups could not be told apart.
  if (may_share_wave && options.block_costs.empty() && may_pack_groups(launch)) {
    LaunchShape shape = interpreted->shape;
    shape.is_packed = true;
    interpreted = program.decoded(kernel, shape);
    lanes = kLanes;
    groups_per_wave = kLanes / launch.group_items;
  }
  if (launch.launch.undo != nullptr) return;
  hot = program.hot(kernel, *interpreted,
                    {lanes, std::ranges::max(launch.launch.global_size) <= kMostNarrowItems,
                     launch.has_overlapping_objects()});
  if (hot != nullptr) hot->note_launch();
}

Warmer::Warmer(const FullSpeedCode& code, unsigned threads)
    : hot_(code.hot != nullptr && code.hot->is_warming() ? code.hot.get() : nullptr),
      threads_(threads) {
  if (hot_ != nullptr) counted_until_ = std::chrono::steady_clock::now() + kShortLaunch;
}

void Warmer::count_time(std::uint64_t started, std::uint64_t left) {
  if (hot_ == nullptr) return;
  const auto now = std::chrono::steady_clock::now();
  if (now <= counted_until_) return;
  const auto spent = now - std::exchange(counted_until_, now);
  const std::uint64_t groups = started - std::exchange(counted_groups_, started);
  if (groups != 0) {
    const std::chrono::duration<double> each = spent / static_cast<double>(groups);
    group_time_ = readings_++ == 0 ? each : std::min(group_time_, each);
  }
  hot_->warm(spent, group_time_ * (readings_ >= kFewestReadings ? left : 0), threads_);
  if (!hot_->is_warming()) hot_ = nullptr;
}

}  // namespace clscope::sim
