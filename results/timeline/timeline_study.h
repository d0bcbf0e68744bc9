// Follows a program's commands, and says where its time went and what it loses between launches and
// in transfers. Each finding's speedup comes from a replay of the commands without its cause.
#pragma once

#include <memory>

#include "results/run.h"

namespace clscope::results {

// Its memory does not grow with the number of commands.
class TimelineStudy {
 public:
  TimelineStudy();
  ~TimelineStudy();
  TimelineStudy(const TimelineStudy&) = delete;
  TimelineStudy& operator=(const TimelineStudy&) = delete;

  // Takes the commands of one process after another, in the order in which they ended.
  void add(const Command& command, const Device& device);

  TimeSplit time_split() const;
  // By falling speedup.
  std::vector<Finding> findings() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clscope::results
