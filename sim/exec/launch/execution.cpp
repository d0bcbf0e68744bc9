#include "sim/exec/launch/execution.h"

#include "sim/exec/interpreter/float_mode.h"
#include "sim/exec/launch/execution_state.h"
#include "sim/exec/launch/printf_output.h"
#include "sim/exec/memory/access_log.h"

namespace clscope::sim {

static unsigned waves_in_group(const LaunchState& launch) {
  return (launch.group_items - 1) / launch.program.wave_size + 1;
}

// A group with what stepping adds to it. Making one is slow, so it is kept for a later group of the
// launch once its own has finished.
struct SteppedGroup {
  explicit SteppedGroup(Execution::State& state)
      : group(state.launch, {state.launch.program.wave_size, false, true},
              state.stepped_tallies.data()),
        logs(waves_in_group(state.launch)),
        visits(logs.size()) {}

  Group group;
  DeadlockDetector::Entry entry{&group};
  std::vector<AccessLog> logs;
  std::vector<BlockVisit> visits;
};

namespace {

// How often to look for a deadlock. Never if the host may be what the groups are waiting for.
std::uint32_t steps_per_look(const LaunchState& launch) {
  if (!launch.kernel.may_wait_for_other_groups) return 1 << 14;
  return launch.shares_memory_with_host ? 0 : 1 << 9;
}

class Stepper final : public GroupRun {
 public:
  Stepper(Execution::State& state, std::uint64_t group) : state_(state) {
    if (state.spare_groups.empty())
      state.spare_groups.push_back(std::make_unique<SteppedGroup>(state));
    stepped_ = std::move(state.spare_groups.back());
    state.spare_groups.pop_back();
    stepped_->group.start(state.id_of(group));
    for (unsigned index = 0; Wave& wave : stepped_->group.waves())
      wave.log = &stepped_->logs[index++];
    state.deadlocks.add(stepped_->entry);
    ++state.groups_stepped;
  }
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  ~Stepper() override {
    state_.deadlocks.remove(stepped_->entry);
    if (state_.spare_groups.size() < state_.spare_groups.capacity())
      state_.spare_groups.push_back(std::move(stepped_));
  }

  unsigned wave_count() const override { return stepped_->group.waves().size(); }

  const BlockVisit& step(unsigned index) override {
    const DefaultFloatMode float_mode(state_.launch.kernel.flushes_subnormals);
    const std::vector<program::BlockId>& block_of_step = state_.launch.decoded->block_of_step;
    Group& group = stepped_->group;
    const Wave& wave = group.waves()[index];
    const Wave::Waiting first = wave.waiting[wave.waiting_count];
    wave.log->clear();
    group.step(index);
    const program::BlockId next = wave.waiting_count != 0
                                      ? block_of_step[wave.waiting[wave.waiting_count].step]
                                      : program::kNone;
    if (group.is_finished()) {
      state_.deadlocks.remove(stepped_->entry);
    } else if (state_.deadlocks.after_turn(stepped_->entry) && state_.abandon()) {
      state_.deadlocks.report_deadlock(state_.launch.kernel.may_wait_for_other_groups
                                           ? state_.group_count - state_.groups_stepped
                                           : 0);
    } else if (state_.launch.is_stopped() && state_.abandon()) {
      state_.deadlocks.report_stop();
    }
    return stepped_->visits[index] = {block_of_step[first.step], first.lanes, next,
                                      wave.log->records(), wave.log->index_counts};
  }

 private:
  Execution::State& state_;
  std::unique_ptr<SteppedGroup> stepped_;
};

}  // namespace

Execution::State::State(const Launch& launch)
    : launch(launch),
      tallies(this->launch.kernel.code.blocks.size()),
      stepped_tallies(tallies.size()),
      deadlocks(steps_per_look(this->launch)) {
  constexpr std::size_t kMostSpareGroups = 64;
  const auto [x, y, z] = this->launch.groups;
  group_count = std::uint64_t{x} * y * z;
  spare_groups.reserve(kMostSpareGroups);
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
unsigned Execution::waves_per_group() const { return waves_in_group(state_->launch); }
std::uint64_t Execution::local_bytes_per_group() const { return state_->launch.local_bytes; }
bool Execution::abandoned() const { return state_->abandoned.load(std::memory_order_relaxed); }

void Execution::run(const RunOptions& options) { run_groups(*state_, options); }

std::unique_ptr<GroupRun> Execution::start_group(std::uint64_t group) {
  return std::make_unique<Stepper>(*state_, group);
}

ExecutionResult Execution::finish() {
  const DefaultFloatMode float_mode;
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
