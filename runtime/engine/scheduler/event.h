// An event: the state and the times of one command, and the commands that wait for it. A user event
// has no command, and is finished by the host.
#pragma once

#include <algorithm>

#include "runtime/engine/commands/command.h"

namespace clscope::runtime {

class Queue;

// An event only moves down this list, and ends in one of the last three.
enum class Status : std::uint8_t {
  queued,
  submitted,
  complete,
  failed,
  dependency_failed,  // It never ran: an event in its wait list failed, or it reads a Taint.
};

enum class Dependence : std::uint8_t {
  on_order,    // It only follows the other in a queue, and runs even if that fails.
  on_success,  // It fails if the other does.
};

// An event's times on the program's own clock, under --host-clock simulated. Unlike the timeline,
// that clock also counts the host's work. A command takes equally long on both once it is ready.
struct ProgramTimes {
  std::int64_t queued_ns = 0;
  std::int64_t ready_ns = 0;
  std::int64_t end_ns = 0;
};

struct Event {
  struct Callback {
    Status status;  // It is called once the event has reached this status or a later one.
    std::function<void(Status)> function;  // Takes the status that was reached.
  };
  struct Dependant {
    Ref<Event> event;
    Dependence dependence;
  };

  bool finished() const { return status >= Status::complete; }
  bool failed() const { return status > Status::complete; }

  Ref<Queue> queue;          // Null for a user event, and for a migration that the scheduler adds.
  Device* device = nullptr;  // Null for a user event.
  Status status = Status::queued;
  std::uint64_t number = 0;  // In the order of enqueueing, from 1. A user event has 0.

  // For --check, on CommandOrder's clock: the last of the host's calls that it cannot start before.
  std::uint64_t released_by_host = 0;

  std::uint64_t queued_ns = 0;
  std::uint64_t ready_ns = 0;  // When all that it waits for had ended.
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;         // With all the launches that its kernel enqueued.
  std::uint64_t parent_end_ns = 0;  // Without them. 0 unless its kernel can enqueue any.
  ProgramTimes program_times;

  Command command;  // Emptied when it finishes, which releases its memory.
  std::vector<Callback> callbacks;
  std::vector<Dependant> dependants;
  std::vector<std::uint64_t> follows;  // The numbers of the events whose success it depends on.
  unsigned unmet_dependences = 0;
  bool has_failed_dependency = false;
  Ref<Taint> taint;  // The failure, its own or another command's, that spoils its results.
  bool has_inherited_taint = false;
  // The host may be waiting for it outside the engine: for a callback, or by watching memory.
  bool needs_background = false;
};

// `EventType` is Event, or a class derived from it. CommandScheduler::finish_user_event() ends it.
template <class EventType = Event>
Ref<EventType> make_user_event() {
  auto event = std::make_shared<EventType>();
  event->status = Status::submitted;
  return event;
}

// Passes the end time of `earlier`, which has finished, and its failure on to `later`.
inline void inherit_outcome(const Event& earlier, Event& later, Dependence dependence) {
  later.ready_ns = std::max(later.ready_ns, earlier.end_ns);
  later.program_times.ready_ns =
      std::max(later.program_times.ready_ns, earlier.program_times.end_ns);
  later.released_by_host = std::max(later.released_by_host, earlier.released_by_host);
  if (dependence != Dependence::on_success || !earlier.failed()) return;
  later.has_failed_dependency = true;
  if (earlier.taint) later.taint = earlier.taint;
}

// Makes `later`, which is not yet ready to start, wait for `earlier`.
inline void add_dependence(Event& earlier, const Ref<Event>& later, Dependence dependence) {
  if (dependence == Dependence::on_success && earlier.number != 0)
    later->follows.push_back(earlier.number);
  if (earlier.finished()) {
    inherit_outcome(earlier, *later, dependence);
  } else {
    earlier.dependants.push_back({later, dependence});
    ++later->unmet_dependences;
  }
}

}  // namespace clscope::runtime
