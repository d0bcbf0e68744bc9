// cl_event: the state of one command, or of a user event.
#pragma once

#include "runtime/engine/commands/command.h"

namespace clscope::runtime {

class Queue;

class Event final : public ApiObject<Event, cl_event, CL_INVALID_EVENT> {
 public:
  static constexpr const char* kNoun = "event";

  struct Callback {
    cl_int status;
    void(CL_CALLBACK* function)(cl_event, cl_int, void*);
    void* data;
  };
  struct Dependant {
    Ref<Event> event;
    bool shares_failure;  // It named this event, and does not merely follow it in a queue.
  };

  bool finished() const { return status <= CL_COMPLETE; }

  Ref<Context> context;
  Ref<Queue> queue;          // Null for a user event, and for a copy that the driver adds.
  Device* device = nullptr;  // Null for a user event.
  cl_command_type type = CL_COMMAND_USER;
  cl_int status = CL_QUEUED;
  std::uint64_t number = 0;  // In the order of enqueueing, from 1.
  std::uint64_t queued_ns = 0;
  std::uint64_t ready_ns = 0;  // When all that it waits for had ended.
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  std::uint64_t own_end_ns = 0;  // Set if launches that it enqueued ran after it.

  Command command;
  std::vector<Callback> callbacks;
  std::vector<Dependant> dependants;
  std::vector<std::uint64_t> follows;  // The numbers of the events that it named.
  unsigned waiting_for = 0;
  bool doomed = false;   // An event that it named has failed.
  bool awaited = false;  // It has a callback, or its command is watched.
};

// The last three parameters of every clEnqueue call.
struct Waits {
  cl_uint count;
  const cl_event* list;
  cl_event* out;
};

}  // namespace clscope::runtime
