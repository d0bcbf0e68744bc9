#include "runtime/engine/checks/command_order.h"

#include <unordered_set>
#include <utility>

#include "runtime/engine/scheduler/queue.h"

namespace clscope::runtime {

void CommandOrder::enqueued(Event& event, bool has_wait_list) {
  if (!is_on_) return;
  const Queue& queue = *event.queue;
  QueueState& state = queues_[queue.number];
  may_overlap_ = may_overlap_ || queue.is_out_of_order;
  unfinished_[event.number] = event.released_by_host = ++clock_;
  Node& node = commands_[event.number];
  const CommandKind kind = event.command.kind;
  const bool only_waits = kind == CommandKind::marker || kind == CommandKind::barrier;
  if (only_waits && !has_wait_list) node.follows = std::exchange(state.since, {});
  node.follows.push_back(state.barrier);
  if (!queue.is_out_of_order) node.in_order_queue = queue.number;
  if (!queue.is_out_of_order || kind == CommandKind::barrier) {
    state.barrier = event.number;
  } else {
    state.since.push_back(event.number);
  }
}

void CommandOrder::started(const Event& event) {
  const auto found = commands_.find(event.number);
  if (found == commands_.end()) return;
  Node& node = found->second;
  node.follows.insert(node.follows.end(), event.follows.begin(), event.follows.end());
  node.released = event.released_by_host;
  node.start = ++starts_;
}

void CommandOrder::observed(const Queue& queue) {
  if (!is_on_) return;
  QueueState& state = queues_[queue.number];
  std::vector<std::uint64_t> all = std::exchange(state.since, {});
  all.push_back(state.barrier);
  observe(std::move(all));
}

void CommandOrder::observe(std::vector<std::uint64_t> commands) {
  if (!is_on_) return;
  ++clock_;
  while (!commands.empty()) {
    const auto found = commands_.find(commands.back());
    commands.pop_back();
    if (found == commands_.end() || found->second.observed != kNever) continue;
    found->second.observed = clock_;
    observed_.push_back(found->first);
    commands.insert(commands.end(), found->second.follows.begin(), found->second.follows.end());
  }
  const std::uint64_t oldest = unfinished_.empty() ? kNever : unfinished_.begin()->second;
  for (; !observed_.empty() && commands_.at(observed_.front()).observed < oldest;
       observed_.pop_front())
    commands_.erase(observed_.front());
}

bool CommandOrder::precedes(std::uint64_t earlier, std::uint64_t later,
                            std::uint64_t& known) const {
  if (earlier == later || is_past(earlier) || is_past(later)) return true;
  const Node& first = commands_.at(earlier);
  if (first.observed < commands_.at(later).released) return true;
  std::unordered_set<std::uint64_t> seen;
  for (std::vector<std::uint64_t> next{later}; !next.empty();) {
    const std::uint64_t number = next.back();
    next.pop_back();
    const auto found = commands_.find(number);
    if (found == commands_.end() || found->second.start < first.start ||
        !seen.insert(number).second)
      continue;
    const Node& node = found->second;
    if (number == earlier || number == known ||
        (node.in_order_queue && node.in_order_queue == first.in_order_queue)) {
      known = later;
      return true;
    }
    next.insert(next.end(), node.follows.begin(), node.follows.end());
  }
  return false;
}

}  // namespace clscope::runtime
