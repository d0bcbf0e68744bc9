// Supplies the waves of one launch with their traces.
//
// Without a data race, what a wave does is the same whenever it is executed. So groups are executed
// ahead of the chip's clock, many blocks at a time and on any thread, which keeps the executor's
// and the chip's state apart in the host's caches. Groups that are sure to be timed are begun even
// before the dispatcher starts them.
//
// A kernel whose waves can tell their order, through an atomic's result for instance, is executed
// in lock-step with the chip instead: each block at the moment when its wave enters it. One
// in which a race between groups could change the cycles takes each turn on the chip's thread, when
// a wave needs it, so that they are the same from run to run.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "sim/timing/cu/wave.h"
#include "sim/timing/group_source.h"

namespace clscope::sim::timing {

class Tracer;
class TurnQueue;

// But for take_turn(), it is for the chip's thread.
class LaunchTraces {
 public:
  LaunchTraces(const arch::Device& device, ActiveLaunch& launch, const GroupSource& source,
               TurnQueue& turns);
  ~LaunchTraces();

  // For the group that the source has just given.
  GroupTrace& start_group(std::uint64_t number);
  void end_group(GroupTrace& group);
  // For a wave that has come to the end of its trace, and has more blocks to run.
  void refill(Wave& wave);
  // As Tracer::resolve().
  const Trace& resolve(Wave& wave, const TimedOp& op);

  // After this, no group is being stepped until one of the above is called.
  void complete_turns();
  // Completes the launch's tally, once its waves have ended.
  void hand_in_counts();

  void take_turn(GroupTrace& group, unsigned thread);
  unsigned host_threads() const;

 private:
  Tracer& tracer_of(unsigned thread);
  GroupTrace& make_group(std::uint64_t number);
  void ask_for_turn(GroupTrace& group);
  void collect_turn(GroupTrace& group);
  void look_at(GroupTrace& group, std::uint32_t steps);

  const arch::Device& device_;
  ActiveLaunch& launch_;
  const GroupSource& source_;
  TurnQueue& turns_;
  bool is_in_lock_step_;
  bool takes_turns_early_;
  std::size_t turn_words_;  // That a turn adds to a wave's trace.
  std::size_t most_ahead_;
  std::size_t batch_;                             // For TurnQueue::add().
  std::vector<std::unique_ptr<Tracer>> tracers_;  // By thread. Each makes its own.
  alignas(128) std::vector<std::unique_ptr<GroupTrace>> groups_;
  std::vector<GroupTrace*> spare_groups_;
  std::deque<GroupTrace*> ahead_;  // Those that the dispatcher has yet to start, in its order.
};

}  // namespace clscope::sim::timing
