#include "sim/exec/launch/execution.h"

#include "sim/exec/interpreter/float_mode.h"
#include "sim/exec/launch/execution_state.h"
#include "sim/exec/launch/printf_output.h"
#include "sim/exec/launch/stepper.h"

namespace clscope::sim {
namespace {

// How often to look for a deadlock. Never if the host may be what the groups are waiting for.
std::uint32_t steps_per_look(const LaunchState& launch) {
  if (!launch.kernel.may_wait_for_other_groups) return 1 << 14;
  return launch.shares_memory_with_host ? 0 : 1 << 9;
}

// A group that is looked at after each of its steps.
class WatchedGroup final : public GroupRun {
 public:
  WatchedGroup(Stepper& stepper, std::uint64_t number)
      : stepper_(stepper), group_(stepper.start(number)) {
    stepper.watch(*group_);
  }
  WatchedGroup(const WatchedGroup&) = delete;
  WatchedGroup& operator=(const WatchedGroup&) = delete;
  ~WatchedGroup() override {
    stepper_.stop_watching(*group_);
    stepper_.recycle(std::move(group_));
  }

  unsigned wave_count() const override { return group_->wave_count(); }

  const BlockVisit& step(unsigned wave) override {
    const DefaultFloatMode float_mode(stepper_.flushes_subnormals());
    const BlockVisit& visit = stepper_.step(*group_, wave);
    stepper_.look_at(*group_, 1, stepper_.is_stopped());
    return visit;
  }

 private:
  Stepper& stepper_;
  std::unique_ptr<SteppedGroup> group_;
};

}  // namespace

Execution::State::State(const Launch& launch)
    : launch(launch),
      tallies(this->launch.kernel.code.blocks.size()),
      stepped_tallies(tallies.size()),
      deadlocks(steps_per_look(this->launch)) {
  const auto [x, y, z] = this->launch.groups;
  group_count = std::uint64_t{x} * y * z;
}

Execution::State::~State() = default;

Group::Id Execution::State::id_of(std::uint64_t group) const {
  const std::uint64_t row = group / launch.groups[0];
  return {static_cast<std::uint32_t>(group % launch.groups[0]),
          static_cast<std::uint32_t>(row % launch.groups[1]),
          static_cast<std::uint32_t>(row / launch.groups[1])};
}

Execution::Execution(const Launch& launch) {
  const DefaultFloatMode float_mode(
      launch.program->program().kernels.at(launch.kernel).flushes_subnormals);
  state_ = std::make_unique<State>(launch);
}

Execution::~Execution() = default;

const program::Kernel& Execution::kernel() const { return state_->launch.kernel; }
std::uint64_t Execution::group_count() const { return state_->group_count; }
unsigned Execution::waves_per_group() const {
  return (state_->launch.group_items - 1) / state_->launch.program.wave_size + 1;
}
std::uint64_t Execution::local_bytes_per_group() const { return state_->launch.local_bytes; }
bool Execution::abandoned() const { return state_->abandoned.load(std::memory_order_relaxed); }

unsigned Execution::waves_of(std::uint64_t group) const {
  const Launch& launch = state_->launch.launch;
  const Group::Id id = state_->id_of(group);
  unsigned items = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::uint64_t size = launch.group_size[axis];
    items *= std::min(size, launch.global_size[axis] - id[axis] * size);
  }
  return (items - 1) / state_->launch.program.wave_size + 1;
}

void Execution::run(const RunOptions& options) { run_groups(*state_, options); }

std::unique_ptr<GroupRun> Execution::start_group(std::uint64_t group) {
  if (!state_->stepper) state_->stepper = std::make_unique<Stepper>(*this);
  return std::make_unique<WatchedGroup>(*state_->stepper, group);
}

ExecutionResult Execution::finish() {
  const DefaultFloatMode float_mode;
  if (state_->stepper) state_->stepper->hand_in_counts();
  state_->launch.store_counters();
  ExecutionResult result{.errors = state_->launch.errors.take(),
                         .printed = printf_output(state_->launch),
                         .costly_groups = std::move(state_->costly_groups),
                         .completed = !abandoned()};
  for (std::size_t block = 0; block < state_->tallies.size(); ++block) {
    const BlockTally& fast = state_->tallies[block];
    const BlockTally& stepped = state_->stepped_tallies[block];
    result.blocks.push_back({fast.waves + stepped.waves, fast.lanes + stepped.lanes});
  }
  return result;
}

}  // namespace clscope::sim
