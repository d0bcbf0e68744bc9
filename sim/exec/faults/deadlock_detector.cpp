#include "sim/exec/faults/deadlock_detector.h"

#include <algorithm>

namespace clscope::sim {

void DeadlockDetector::add(Entry& entry) {
  entry = {entry.group};
  entries_.push_back(&entry);
}

void DeadlockDetector::remove(Entry& entry) {
  std::erase(entries_, &entry);
  ++epoch_;
}

bool DeadlockDetector::examine(Entry& entry) {
  entry.turns = 0;
  if (entry.group->take_progress()) ++epoch_;
  if (entry.epoch != epoch_) {
    entry.group->forget_history();
    entry = {entry.group, 0, epoch_};
    return false;
  }
  entry.is_stuck = entry.group->repeats_itself();
  if (!std::ranges::all_of(
          entries_, [&](const Entry* other) { return other->is_stuck && other->epoch == epoch_; }))
    return false;
  if (std::ranges::none_of(entries_, [](Entry* other) { return other->group->take_progress(); }))
    return true;
  ++epoch_;
  return false;
}

void DeadlockDetector::report_deadlock(std::uint64_t groups_not_started) const {
  std::string message =
      "deadlock: work-item {} waits in this loop for something that no running work-item will do";
  if (groups_not_started != 0) {
    message += "; the card holds " + std::to_string(entries_.size()) +
               " of this launch's groups at once, and " + std::to_string(groups_not_started) +
               " more cannot start until some finish";
  }
  entries_.front()->group->report_here(ErrorKind::deadlock, message);
}

void DeadlockDetector::report_stop() const {
  const auto running = std::ranges::find_if(
      entries_, [](const Entry* entry) { return !entry->group->is_finished(); });
  if (running != entries_.end())
    (*running)->group->report_here(ErrorKind::stopped,
                                   "the launch was stopped while work-item {} was at this line");
}

}  // namespace clscope::sim
