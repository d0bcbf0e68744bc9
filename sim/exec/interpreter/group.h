// The state of one running work-group: its waves, their registers, its local and private memory,
// and its barrier. The object is used again for one group after another.
#pragma once

#include <span>
#include <unordered_set>
#include <vector>

#include "sim/exec/launch/launch_state.h"

namespace clscope::sim {

class Group {
 public:
  struct Layout {
    unsigned lanes = kLanes;  // Work-items in each host wave.
    // Each wave runs to its end before the next starts, so they share registers and private memory.
    bool waves_run_in_sequence = false;
    bool starts_zeroed = false;           // So that reading uninitialised memory is repeatable.
    AccessLog* log = nullptr;             // Set only to pass accesses to an Observer.
    const DecodedKernel* code = nullptr;  // If set, it runs in place of the launch's own.
  };
  using Id = std::array<std::uint32_t, 3>;

  Group(LaunchState& launch, const Layout& layout, BlockTally* tallies);

  // If the code is for packed groups, it starts `count` neighbours along x as one.
  void start(const Id& id, unsigned count = 1);
  // Runs each wave for a while. Returns whether the group has finished.
  bool run();
  // Runs one block of one wave. The caller keeps waves from passing a barrier early.
  void step(unsigned wave);

  std::span<Wave> waves() { return {waves_.data(), wave_count_}; }
  bool is_finished() const { return unfinished_ == 0; }
  // These three serve the DeadlockDetector.
  // Whether it has changed global memory since the last call.
  bool take_progress();
  // Whether each wave that has run since the last call is now as it was at an earlier one.
  bool repeats_itself();
  void forget_history() { history_.clear(); }
  // Reports an error at the line that its first unfinished wave has reached. The {} in `what`
  // stands for the work-item.
  void report_here(ErrorKind kind, const std::string& what);

 private:
  // A work-item, with the block whose barrier it is at.
  struct Arrival {
    const Wave* wave = nullptr;
    std::uint32_t block = 0;
    unsigned lane = 0;
  };

  void number_items(const Id& size);
  void number_packed_items();
  void advance(unsigned index, std::uint32_t fuel);
  void arrive(const Wave& wave);
  void check_barrier();

  LaunchState& launch_;
  Layout layout_;
  const DecodedKernel& code_;
  AlignedBytes registers_;
  AlignedBytes local_memory_;  // With a margin at each end, for host code.
  AlignedBytes private_memory_;
  AlignedBytes local_shadow_;
  AlignedBytes private_shadow_;
  std::vector<Wave> waves_;
  std::vector<std::uint32_t> local_ids_;
  Id size_{};
  unsigned wave_count_ = 0;
  unsigned unfinished_ = 0;

  unsigned arrived_ = 0;  // The waves that are waiting at the barrier.
  Arrival first_arrival_;
  Arrival absentee_;  // One that will not reach that barrier, which is a kernel error.

  std::vector<std::uint8_t> has_run_;        // By wave, since repeats_itself() was last called.
  std::unordered_set<std::size_t> history_;  // Hashes of the states that waves have been in.
};

}  // namespace clscope::sim
