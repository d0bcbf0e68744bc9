// Runs groups a block at a time, and says what each block did. Several threads may step different
// groups of one launch at once, each with a Stepper of its own, and a group may pass from one to
// another between steps.
#pragma once

#include <memory>
#include <vector>

#include "sim/exec/launch/execution_state.h"
#include "sim/exec/memory/access_log.h"

namespace clscope::sim {

class SteppedGroup {
 public:
  explicit SteppedGroup(LaunchState& launch)
      : group_(launch, {launch.program.wave_size, false, true}, nullptr) {}
  SteppedGroup(const SteppedGroup&) = delete;
  SteppedGroup& operator=(const SteppedGroup&) = delete;

  unsigned wave_count() { return group_.waves().size(); }
  // Whether the wave has neither finished nor has to wait at a barrier.
  bool can_step(unsigned wave) { return group_.waves()[wave].status == Wave::Status::ready; }
  bool is_finished() const { return group_.is_finished(); }
  bool is_watched() const { return is_watched_; }

 private:
  friend class Stepper;

  Group group_;
  DeadlockDetector::Entry entry_{&group_};
  bool is_watched_ = false;
};

class Stepper {
 public:
  explicit Stepper(Execution& execution);

  // Making a group is slow, so one that is no longer needed or watched should be recycled.
  std::unique_ptr<SteppedGroup> start(std::uint64_t number);
  void recycle(std::unique_ptr<SteppedGroup> group) noexcept;

  // The caller must hold a DefaultFloatMode, made with flushes_subnormals().
  [[gnu::always_inline]] const BlockVisit& step(SteppedGroup& group, unsigned index) {
    Wave& wave = group.group_.waves()[index];
    wave.log = &log_;
    wave.tallies = tallies_.data();
    visit_.block = block_of_step_[wave.waiting[wave.waiting_count].step];
    visit_.lanes = wave.waiting[wave.waiting_count].lanes;
    log_.clear();
    group.group_.step(index);
    visit_.next = wave.waiting_count != 0 ? block_of_step_[wave.waiting[wave.waiting_count].step]
                                          : program::kNone;
    visit_.accesses = log_.records();
    visit_.index_counts = log_.index_counts;
    return visit_;
  }
  bool flushes_subnormals() const { return state_.launch.kernel.flushes_subnormals; }
  bool is_stopped() const { return state_.launch.is_stopped(); }

  // The rest change what the launch's steppers share, and so are for one thread only.

  // The groups that are watched are taken to be on the card together.
  void watch(SteppedGroup& group);
  void stop_watching(SteppedGroup& group);
  // Tells of a watched group's steps, and abandons the launch if it is deadlocked or
  // `is_stopped`. In the latter case, or if looks_closely(), no watched group may be stepped
  // meanwhile.
  void look_at(SteppedGroup& group, std::uint32_t steps, bool is_stopped);
  bool looks_closely(const SteppedGroup& group, std::uint32_t steps) const {
    return !group.is_finished() && state_.deadlocks.is_look_due(group.entry_, steps);
  }
  // Adds the blocks that this has run to those of the launch's result.
  void hand_in_counts();

 private:
  Execution::State& state_;
  const program::BlockId* block_of_step_;
  std::vector<BlockTally> tallies_;
  AccessLog log_;
  BlockVisit visit_;
  std::vector<std::unique_ptr<SteppedGroup>> spare_groups_;
};

}  // namespace clscope::sim
