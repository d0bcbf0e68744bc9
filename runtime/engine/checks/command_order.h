// Says whether OpenCL guarantees that one command has finished before another starts: through their
// queue, through events, or because the host had seen the first finish before it let the second go.
// Commands are named by their events' numbers. Without --check it notes nothing.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "runtime/engine/scheduler/event.h"

namespace clscope::runtime {

class CommandOrder {
 public:
  explicit CommandOrder(bool is_on) : is_on_(is_on) {}

  void enqueued(Event& event, bool has_wait_list);
  void started(const Event& event);
  void finished(const Event& event) { unfinished_.erase(event.number); }
  void user_event_set(Event& event) { event.released_by_host = ++clock_; }
  // The host has learnt that the command, or all of the queue's, has finished.
  void observed(const Event& event) { observe({event.number}); }
  void observed(const Queue& queue);

  // `later` has started. `known` is 0 or a command that `earlier` precedes, and is kept up to date
  // so that a long chain of events is walked only once.
  bool precedes(std::uint64_t earlier, std::uint64_t later, std::uint64_t& known) const;
  // Whether it precedes every command that has yet to finish.
  bool is_past(std::uint64_t command) const { return !commands_.contains(command); }
  void queue_made() { may_overlap_ = may_overlap_ || ++queues_made_ > 1; }
  // False while there has only ever been one queue, which is in order.
  bool may_overlap() const { return may_overlap_; }

 private:
  static constexpr std::uint64_t kNever = ~0ULL;

  // Times are on a clock that counts the host's calls.
  struct Node {
    std::vector<std::uint64_t> follows;
    std::uint64_t released = 0;
    std::uint64_t observed = kNever;
    std::uint64_t start = 0;  // In the order in which commands start.
    std::optional<std::uint32_t> in_order_queue;
  };
  struct QueueState {
    std::uint64_t barrier = 0;         // What all later commands follow. In order, the latest.
    std::vector<std::uint64_t> since;  // What a marker for all commands must follow besides.
  };

  void observe(std::vector<std::uint64_t> commands);

  bool is_on_;
  bool may_overlap_ = false;
  std::uint32_t queues_made_ = 0;
  std::uint64_t clock_ = 0;
  std::uint64_t starts_ = 0;
  std::unordered_map<std::uint64_t, Node> commands_;
  std::map<std::uint32_t, QueueState> queues_;         // By number.
  std::map<std::uint64_t, std::uint64_t> unfinished_;  // With the time at which each was enqueued.
  std::deque<std::uint64_t> observed_;                 // In the order in which they were.
};

}  // namespace clscope::runtime
