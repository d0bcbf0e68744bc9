// The inside of an Execution, shared by its two ways of running groups: at full speed
// (run_groups.cpp) and a block at a time (stepper.cpp).
#pragma once

#include <atomic>
#include <mutex>

#include "sim/exec/faults/deadlock_detector.h"
#include "sim/exec/memory/observer.h"

namespace clscope::sim {

class Stepper;

struct Execution::State {
  explicit State(const Launch& launch);
  ~State();

  Group::Id id_of(std::uint64_t group) const;
  // Returns whether this call ended the launch, and so should say why.
  bool abandon() { return !abandoned.exchange(true); }

  LaunchState launch;
  std::uint64_t group_count = 0;
  std::atomic<bool> abandoned = false;

  std::mutex mutex;                 // Guards the next two.
  std::vector<BlockTally> tallies;  // By block, of the groups that ran at full speed.
  std::vector<GroupCost> costly_groups;

  std::vector<BlockTally> stepped_tallies;
  std::uint64_t groups_stepped = 0;
  DeadlockDetector deadlocks;
  std::unique_ptr<Stepper> stepper;  // For Execution::start_group().
};

// Runs the groups that the options do not skip, at full speed. A launch with an observer must
// ask for one thread.
void run_groups(Execution::State& state, const RunOptions& options, Observer* observer = nullptr);

}  // namespace clscope::sim
