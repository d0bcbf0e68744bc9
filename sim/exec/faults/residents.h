// The groups that are on the card together, watched for a deadlock: none has changed global memory
// for a while, and each is back in a state that it has been in before.
#pragma once

#include <vector>

#include "sim/exec/interpreter/group.h"

namespace clscope::sim {

class Residents {
 public:
  struct Entry {
    Group* group = nullptr;
    std::uint32_t turns = 0;
    std::uint64_t epoch = 0;  // Its history holds only while this is the current one.
    bool is_stuck = false;
  };

  // A group is looked at once in `turns_per_look` turns; never, if that is 0.
  explicit Residents(std::uint32_t turns_per_look) : turns_per_look_(turns_per_look) {}

  void add(Entry& entry);
  void remove(Entry& entry);
  // Call it each time that a group has run and not finished. Returns whether all are stuck.
  bool after_turn(Entry& entry) {
    return turns_per_look_ != 0 && ++entry.turns >= turns_per_look_ && look_at(entry);
  }

  // Report why the launch ends, at the first resident group.
  void report_deadlock(std::uint64_t groups_not_started) const;
  void report_stop() const;

 private:
  bool look_at(Entry& entry);

  std::uint32_t turns_per_look_;
  std::vector<Entry*> entries_;
  std::uint64_t epoch_ = 1;
};

}  // namespace clscope::sim
