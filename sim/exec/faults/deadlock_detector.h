// Watches the work-groups that are on the card together. They are deadlocked when none has changed
// global memory for a while, and each has come back to a state that it was in before.
#pragma once

#include <vector>

#include "sim/exec/interpreter/group.h"

namespace clscope::sim {

class DeadlockDetector {
 public:
  struct Entry {
    Group* group = nullptr;
    std::uint32_t turns = 0;  // Since it was last examined.
    std::uint64_t epoch = 0;  // In which the group's history of states began.
    bool is_stuck = false;
  };

  // A turn is one call of Group::run() or step(). A group is examined once in `turns_per_look` of
  // its turns; never, if that is 0.
  explicit DeadlockDetector(std::uint32_t turns_per_look) : turns_per_look_(turns_per_look) {}

  void add(Entry& entry);
  void remove(Entry& entry);
  // Call it each time that a group has had some turns and not finished. Returns whether all are
  // stuck.
  bool after_turn(Entry& entry, std::uint32_t turns = 1) {
    const bool looks = is_look_due(entry, turns);
    entry.turns += turns;
    return looks && examine(entry);
  }
  // Whether that call would examine the group, and perhaps the others.
  bool is_look_due(const Entry& entry, std::uint32_t turns) const {
    return turns_per_look_ != 0 && entry.turns + turns >= turns_per_look_;
  }

  // Report why the launch ends, at the first resident group.
  void report_deadlock(std::uint64_t groups_not_started) const;
  void report_stop() const;

 private:
  bool examine(Entry& entry);

  std::uint32_t turns_per_look_;
  std::vector<Entry*> entries_;
  // Any progress, such as a write to global memory, starts a new epoch and voids all histories.
  std::uint64_t epoch_ = 1;
};

}  // namespace clscope::sim
