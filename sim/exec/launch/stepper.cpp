#include "sim/exec/launch/stepper.h"

#include <utility>

namespace clscope::sim {

Stepper::Stepper(Execution& execution)
    : state_(*execution.state_),
      block_of_step_(state_.launch.decoded->block_of_step.data()),
      tallies_(state_.stepped_tallies.size()) {
  constexpr std::size_t kMostSpareGroups = 64;
  spare_groups_.reserve(kMostSpareGroups);
}

std::unique_ptr<SteppedGroup> Stepper::start(std::uint64_t number) {
  if (spare_groups_.empty()) spare_groups_.push_back(std::make_unique<SteppedGroup>(state_.launch));
  std::unique_ptr<SteppedGroup> group = std::move(spare_groups_.back());
  spare_groups_.pop_back();
  group->group_.start(state_.id_of(number));
  return group;
}

void Stepper::recycle(std::unique_ptr<SteppedGroup> group) noexcept {
  if (spare_groups_.size() < spare_groups_.capacity()) spare_groups_.push_back(std::move(group));
}

void Stepper::watch(SteppedGroup& group) {
  state_.deadlocks.add(group.entry_);
  group.is_watched_ = true;
  ++state_.groups_stepped;
}

void Stepper::stop_watching(SteppedGroup& group) {
  if (std::exchange(group.is_watched_, false)) state_.deadlocks.remove(group.entry_);
}

void Stepper::look_at(SteppedGroup& group, std::uint32_t steps, bool is_stopped) {
  if (group.is_finished()) {
    stop_watching(group);
  } else if (state_.deadlocks.after_turn(group.entry_, steps) && state_.abandon()) {
    state_.deadlocks.report_deadlock(state_.launch.kernel.may_wait_for_other_groups
                                         ? state_.group_count - state_.groups_stepped
                                         : 0);
  } else if (is_stopped && state_.abandon()) {
    state_.deadlocks.report_stop();
  }
}

void Stepper::hand_in_counts() {
  for (std::size_t block = 0; block < tallies_.size(); ++block) {
    const BlockTally counted = std::exchange(tallies_[block], {});
    state_.stepped_tallies[block].waves += counted.waves;
    state_.stepped_tallies[block].lanes += counted.lanes;
  }
}

}  // namespace clscope::sim
