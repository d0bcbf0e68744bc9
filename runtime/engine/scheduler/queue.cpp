#include "runtime/engine/scheduler/queue.h"

namespace clscope::runtime {

void Queue::End::include(const Event& event) {
  ns = std::max(ns, event.end_ns);
  program_ns = std::max(program_ns, event.program_times.end_ns);
}

void Queue::End::delay(Event& later) const {
  later.ready_ns = std::max(later.ready_ns, ns);
  later.program_times.ready_ns = std::max(later.program_times.ready_ns, program_ns);
}

void Queue::append(const Ref<Event>& event, bool has_wait_list) {
  const CommandKind kind = event->command.kind;
  const bool only_waits = kind == CommandKind::marker || kind == CommandKind::barrier;
  if (is_out_of_order && only_waits && !has_wait_list) {
    for (auto each = unfinished_.lower_bound(full_marker_); each != unfinished_.end(); ++each)
      add_dependence(*each->second, event, Dependence::on_order);
    full_marker_ = event->number;
    latest_end_.delay(*event);
  } else if (const auto barrier = unfinished_.find(barrier_); barrier != unfinished_.end()) {
    add_dependence(*barrier->second, event, Dependence::on_order);
  }
  barrier_end_.delay(*event);
  if (!is_out_of_order || kind == CommandKind::barrier) barrier_ = event->number;
  unfinished_.emplace(event->number, event);
}

void Queue::retire(const Event& event) {
  latest_end_.include(event);
  if (event.number == barrier_) barrier_end_ = {event.end_ns, event.program_times.end_ns};
  unfinished_.erase(event.number);
}

}  // namespace clscope::runtime
