// cl_event: one of the engine's events, with its context and the type of its command.
#pragma once

#include "runtime/engine/scheduler/event.h"
#include "runtime/opencl/platform/context.h"

namespace clscope::runtime::opencl {

class ApiEvent final : public Event, public ApiObject<ApiEvent, cl_event, CL_INVALID_EVENT> {
 public:
  static constexpr const char* kNoun = "event";

  // As CL_EVENT_COMMAND_EXECUTION_STATUS gives it.
  cl_int execution_status() const;
  // Fails the call unless the event is complete.
  void require_success() const;
  // Null for a user event.
  ApiQueue* api_queue() const;

  Ref<Context> context;
  cl_command_type type = CL_COMMAND_USER;
  cl_int failure_code = CL_OUT_OF_RESOURCES;  // The host chooses that of a user event.
};

// The last three parameters of every clEnqueue call.
struct EventParameters {
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* out;
};

}  // namespace clscope::runtime::opencl
