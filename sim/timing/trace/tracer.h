// One host thread's part in a launch: it steps groups in the executor, and writes what their waves
// do as traces. It also keeps the counts that no wave's timing can change.
//
// The executor records lanes and addresses for each access of the wave code, but the back end may
// have split an access over several instructions, merged several into one, or added a spill.
#pragma once

#include <vector>

#include "sim/exec/launch/stepper.h"
#include "sim/timing/trace/access_planner.h"
#include "sim/timing/trace/group_trace.h"

namespace clscope::sim::timing {

class alignas(128) Tracer {
 public:
  Tracer(const arch::Device& device, ActiveLaunch& launch);

  Stepper& stepper() { return stepper_; }

  // Takes each wave that the turn wants on until it has written so many words, has finished, or
  // waits at a barrier for a wave that has stopped.
  void take_turn(GroupTrace& group, std::size_t words);
  // Takes one wave through one block.
  void trace_block(GroupTrace& group, unsigned wave, Trace& trace);
  // Takes a deferred access from the wave's trace, and gives the trace that stands for it, which
  // lasts until the next call. That is empty if the access is not to be made at all.
  const Trace& resolve(Wave& wave, const TimedOp& op);

  // Adds its counts to the launch's.
  void hand_in_counts();

 private:
  struct OpCounts {
    std::uint64_t lanes = 0;
    std::uint64_t bytes = 0;
    std::vector<ObjectTally> objects;
  };

  void add_block(const BlockVisit& visit, Trace& trace);
  void add_ops(const TimedBlock& block, const BlockVisit& visit, Trace& trace);
  void add_access(const TimedOp& op, const BlockVisit& visit, Trace& trace);
  AccessRecord count_access(const TimedOp& op, const BlockVisit& visit);
  void defer(const AccessRecord& access, Trace& trace) const;
  void plan(const TimedOp& op, const AccessRecord& access, bool in_lds,
            std::optional<std::uint32_t> slot, Trace& trace);

  const arch::Device& device_;
  ActiveLaunch& launch_;
  const TimedKernel& code_;
  Stepper stepper_;
  AccessPlanner planner_;
  std::vector<OpCounts> counts_;               // By TimedOp::memory_index.
  std::vector<std::uint64_t> executed_bytes_;  // As in LaunchTally.
  std::optional<AccessSamples> samples_;       // If the launch records details.
  AccessSamples::Rank rank_;                   // Of the wave that is being traced.
  Trace resolved_;
};

}  // namespace clscope::sim::timing
