#include "runtime/engine/scheduler/queue.h"

namespace clscope::runtime {

void Queue::append(const Ref<Event>& event, bool has_wait_list) {
  const CommandKind kind = event->command.kind;
  const bool only_waits = kind == CommandKind::marker || kind == CommandKind::barrier;
  if (is_out_of_order && only_waits && !has_wait_list) {
    for (auto each = unfinished_.lower_bound(full_marker_); each != unfinished_.end(); ++each)
      add_dependence(*each->second, event, Dependence::on_order);
    full_marker_ = event->number;
    event->ready_ns = std::max(event->ready_ns, latest_end_ns_);
  } else if (const auto barrier = unfinished_.find(barrier_); barrier != unfinished_.end()) {
    add_dependence(*barrier->second, event, Dependence::on_order);
  }
  event->ready_ns = std::max(event->ready_ns, barrier_end_ns_);
  if (!is_out_of_order || kind == CommandKind::barrier) barrier_ = event->number;
  unfinished_.emplace(event->number, event);
}

void Queue::retire(const Event& event) {
  latest_end_ns_ = std::max(latest_end_ns_, event.end_ns);
  if (event.number == barrier_) barrier_end_ns_ = event.end_ns;
  unfinished_.erase(event.number);
}

}  // namespace clscope::runtime
