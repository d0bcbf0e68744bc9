// What the two ways of running a launch share.
#pragma once

#include <atomic>
#include <mutex>

#include "sim/exec/faults/residents.h"
#include "sim/exec/memory/observer.h"

namespace clscope::sim {

struct SteppedGroup;

struct Execution::State {
  explicit State(const Launch& launch);
  ~State();

  Group::Id id_of(std::uint64_t group) const;
  // Returns whether this call ended the launch, and so should say why.
  bool abandon() { return !abandoned.exchange(true); }

  LaunchState launch;
  std::uint64_t group_count = 0;
  std::atomic<bool> abandoned = false;

  std::mutex mutex;  // For `tallies`.
  std::vector<BlockTally> tallies;

  std::vector<BlockTally> stepped_tallies;
  std::uint64_t groups_stepped = 0;
  Residents stepped;
  std::vector<std::unique_ptr<SteppedGroup>> spare_groups;
};

// Runs the groups that the options do not skip, at full speed. A launch with an observer must
// ask for one thread.
void run_groups(Execution::State& state, const RunOptions& options, Observer* observer = nullptr);

}  // namespace clscope::sim
