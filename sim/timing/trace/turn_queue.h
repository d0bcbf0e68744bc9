// The turns of groups that wait for a host thread. The chip's own thread takes a turn itself when
// it needs one that nobody has begun, so helpers only ever save it time.
#pragma once

#include <boost/intrusive/list.hpp>
#include <condition_variable>
#include <functional>
#include <mutex>

#include "sim/timing/trace/group_trace.h"

namespace clscope::sim::timing {

// Only the chip's thread may call it.
class TurnQueue {
 public:
  // Threads are numbered from 0, which is the chip's. More than these would wait for that one.
  static constexpr unsigned kMostThreads = 4;

  // Waking a helper takes a call of the system, so that waits until `batch` turns are queued.
  void add(GroupTrace& group, std::size_t batch);
  // Returns once the group's turn is done.
  void complete(GroupTrace& group);
  // Returns once the group has no turn. One that has not begun never will.
  void cancel(GroupTrace& group);

  // Helpers are not worth waking for a short launch. This turns true once the chip's thread has
  // done enough alone since begin_alone(), and false again in with_helpers().
  const bool& wants_helpers() const { return wants_helpers_; }
  void begin_alone();
  // Calls `work` on this thread, while others take turns. None of them outlives the call.
  void with_helpers(const std::function<void()>& work);

 private:
  void help(unsigned thread);
  void take_turn(GroupTrace& group, unsigned thread, std::unique_lock<std::mutex>& lock);
  void wait_for(const GroupTrace& group, std::unique_lock<std::mutex>& lock);

  std::size_t words_alone_ = 0;
  bool wants_helpers_ = false;
  unsigned threads_ = 1;

  // It starts a line of the host's caches, since the sequencer asks for the above at every event.
  alignas(128)
      std::mutex mutex_;  // Guards the rest, and changes of GroupTrace::turn to and from `running`.
  std::condition_variable has_work_;
  std::condition_variable turn_is_done_;
  boost::intrusive::list<GroupTrace> queue_;
  unsigned sleepers_ = 0;
  bool is_open_ = false;
};

}  // namespace clscope::sim::timing
