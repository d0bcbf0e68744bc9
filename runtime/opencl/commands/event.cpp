#include "runtime/opencl/commands/event.h"

#include "runtime/opencl/commands/queue.h"
#include "runtime/opencl/entry.h"
#include "runtime/opencl/info_query.h"
#include "runtime/opencl/platform/platform.h"

namespace clscope::runtime::opencl {
namespace {

cl_event create_user_event(cl_context context) {
  const auto event = make_user_event<ApiEvent>();
  event->context = Context::from(context);
  return event->hand_out();
}

void set_user_event_status(cl_event handle, cl_int status) {
  const Ref<ApiEvent> event = ApiEvent::from(handle);
  require(event->type == CL_COMMAND_USER, CL_INVALID_EVENT, "the event is not a user event");
  require(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative");
  require(!event->finished(), CL_INVALID_OPERATION, "the event's status has already been set");
  if (status != CL_COMPLETE) event->failure_code = status;
  scheduler().finish_user_event(event, status == CL_COMPLETE ? Status::complete : Status::failed);
}

void wait_for_events(cl_uint count, const cl_event* list) {
  require(count > 0 && list != nullptr, CL_INVALID_VALUE, "the list of events is empty");
  std::vector<Ref<ApiEvent>> events;
  for (cl_event handle : std::span(list, count)) {
    events.push_back(ApiEvent::from(handle));
    require(events.back()->context == events.front()->context, CL_INVALID_CONTEXT,
            "the events belong to different contexts");
  }
  scheduler().wait(std::vector<Ref<Event>>(events.begin(), events.end()));
  for (const Ref<ApiEvent>& event : events) event->require_success();
}

void get_event_info(cl_event handle, cl_event_info name, std::size_t capacity, void* value,
                    std::size_t* size) {
  const Ref<ApiEvent> event = ApiEvent::from(handle);
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
      return answer.as<cl_command_queue>(event->queue ? event->api_queue()->handle() : nullptr);
    case CL_EVENT_CONTEXT: return answer.as<cl_context>(event->context->handle());
    case CL_EVENT_COMMAND_TYPE: return answer.as<cl_command_type>(event->type);
    case CL_EVENT_REFERENCE_COUNT: return answer.as<cl_uint>(event->references());
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      scheduler().poll(event);
      return answer.as<cl_int>(event->execution_status());
    default: reject_query(name);
  }
}

void get_profiling_info(cl_event handle, cl_profiling_info name, std::size_t capacity, void* value,
                        std::size_t* size) {
  const Ref<ApiEvent> event = ApiEvent::from(handle);
  require(event->queue != nullptr, CL_PROFILING_INFO_NOT_AVAILABLE, "a user event has no times");
  require((event->api_queue()->properties() & CL_QUEUE_PROFILING_ENABLE) != 0,
          CL_PROFILING_INFO_NOT_AVAILABLE, "the queue lacks CL_QUEUE_PROFILING_ENABLE");
  scheduler().try_to_finish(event);
  require(event->status == Status::complete, CL_PROFILING_INFO_NOT_AVAILABLE,
          "the command has not completed");
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED: return answer.as<cl_ulong>(event->queued_ns);
    case CL_PROFILING_COMMAND_SUBMIT: return answer.as<cl_ulong>(event->ready_ns);
    case CL_PROFILING_COMMAND_START: return answer.as<cl_ulong>(event->start_ns);
    case CL_PROFILING_COMMAND_END:
      return answer.as<cl_ulong>(event->parent_end_ns != 0 ? event->parent_end_ns : event->end_ns);
    case CL_PROFILING_COMMAND_COMPLETE: return answer.as<cl_ulong>(event->end_ns);
    default: reject_query(name);
  }
}

void set_event_callback(cl_event handle, cl_int status,
                        void(CL_CALLBACK* function)(cl_event, cl_int, void*), void* data) {
  const Ref<ApiEvent> event = ApiEvent::from(handle);
  require(function != nullptr, CL_INVALID_VALUE, "the callback is null");
  require(status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE,
          "a callback waits for CL_SUBMITTED, CL_RUNNING or CL_COMPLETE");
  // No command is ever seen as CL_RUNNING, so a callback for that status comes when it has
  // finished.
  const Status wanted = status == CL_SUBMITTED ? Status::submitted : Status::complete;
  scheduler().add_callback(
      event, {wanted, [=, &target = *event](Status reached) {
                function(handle, reached > Status::complete ? target.execution_status() : status,
                         data);
              }});
}

}  // namespace

cl_int ApiEvent::execution_status() const {
  switch (status) {
    case Status::queued: return CL_QUEUED;
    case Status::submitted: return CL_SUBMITTED;
    case Status::complete: return CL_COMPLETE;
    case Status::failed: return failure_code;
    case Status::dependency_failed: return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  return failure_code;
}

void ApiEvent::require_success() const {
  require(status != Status::dependency_failed || !taint,
          CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
          "the command did not run, because it needs the results of one that failed");
  require(status == Status::complete, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
          "a command that was waited for ended with status {}", execution_status());
}

ApiQueue* ApiEvent::api_queue() const { return static_cast<ApiQueue*>(queue.get()); }

void add_event_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clCreateUserEvent, create_user_event);
  CLSCOPE_ENTRY(clSetUserEventStatus, set_user_event_status);
  CLSCOPE_ENTRY(clRetainEvent, ApiEvent::retain_handle);
  CLSCOPE_ENTRY(clReleaseEvent, ApiEvent::release_handle);
  CLSCOPE_ENTRY(clWaitForEvents, wait_for_events);
  CLSCOPE_ENTRY(clGetEventInfo, get_event_info);
  CLSCOPE_ENTRY(clGetEventProfilingInfo, get_profiling_info);
  CLSCOPE_ENTRY(clSetEventCallback, set_event_callback);
}

}  // namespace clscope::runtime::opencl
