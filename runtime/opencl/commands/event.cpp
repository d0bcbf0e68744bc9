#include "runtime/opencl/commands/event.h"

#include "runtime/opencl/commands/queue.h"
#include "runtime/opencl/entry.h"
#include "runtime/opencl/info_query.h"
#include "runtime/opencl/platform/platform.h"

namespace clscope::runtime {
namespace {

cl_event create_user_event(cl_context context) {
  const auto event = std::make_shared<Event>();
  event->context = Context::from(context);
  event->status = CL_SUBMITTED;
  return event->hand_out();
}

void set_user_event_status(cl_event handle, cl_int status) {
  const Ref<Event> event = Event::from(handle);
  require(event->type == CL_COMMAND_USER, CL_INVALID_EVENT, "the event is not a user event");
  require(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative");
  require(!event->finished(), CL_INVALID_OPERATION, "the event's status has already been set");
  platform().scheduler.resolve(event, status);
}

void wait_for_events(cl_uint count, const cl_event* list) {
  require(count > 0 && list != nullptr, CL_INVALID_VALUE, "the list of events is empty");
  std::vector<Ref<Event>> events;
  for (cl_event handle : std::span(list, count)) {
    events.push_back(Event::from(handle));
    require(events.back()->context == events.front()->context, CL_INVALID_CONTEXT,
            "the events belong to different contexts");
  }
  for (const Ref<Event>& event : events) platform().scheduler.wait(event);
  for (const Ref<Event>& event : events) require_success(*event);
}

void get_event_info(cl_event handle, cl_event_info name, std::size_t room, void* value,
                    std::size_t* size) {
  const Ref<Event> event = Event::from(handle);
  const Answer answer{room, value, size};
  switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
      return answer.as<cl_command_queue>(event->queue ? event->queue->handle() : nullptr);
    case CL_EVENT_CONTEXT: return answer.as<cl_context>(event->context->handle());
    case CL_EVENT_COMMAND_TYPE: return answer.as<cl_command_type>(event->type);
    case CL_EVENT_REFERENCE_COUNT: return answer.as<cl_uint>(event->references());
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      platform().scheduler.poll(event);
      return answer.as<cl_int>(event->status);
    default: refuse_query(name);
  }
}

void get_profiling_info(cl_event handle, cl_profiling_info name, std::size_t room, void* value,
                        std::size_t* size) {
  const Ref<Event> event = Event::from(handle);
  require(event->queue != nullptr, CL_PROFILING_INFO_NOT_AVAILABLE, "a user event has no times");
  require((event->queue->properties & CL_QUEUE_PROFILING_ENABLE) != 0,
          CL_PROFILING_INFO_NOT_AVAILABLE, "the queue lacks CL_QUEUE_PROFILING_ENABLE");
  platform().scheduler.poll(event);
  require(event->status == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE,
          "the command has not completed");
  const Answer answer{room, value, size};
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED: return answer.as<cl_ulong>(event->queued_ns);
    case CL_PROFILING_COMMAND_SUBMIT: return answer.as<cl_ulong>(event->ready_ns);
    case CL_PROFILING_COMMAND_START: return answer.as<cl_ulong>(event->start_ns);
    case CL_PROFILING_COMMAND_END:
      return answer.as<cl_ulong>(event->own_end_ns != 0 ? event->own_end_ns : event->end_ns);
    case CL_PROFILING_COMMAND_COMPLETE: return answer.as<cl_ulong>(event->end_ns);
    default: refuse_query(name);
  }
}

void set_event_callback(cl_event handle, cl_int status,
                        void(CL_CALLBACK* function)(cl_event, cl_int, void*), void* data) {
  const Ref<Event> event = Event::from(handle);
  require(function != nullptr, CL_INVALID_VALUE, "the callback is null");
  require(status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE,
          "a callback waits for CL_SUBMITTED, CL_RUNNING or CL_COMPLETE");
  platform().scheduler.add_callback(event, {status, function, data});
}

}  // namespace

void add_event_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clCreateUserEvent, create_user_event);
  CLSCOPE_ENTRY(clSetUserEventStatus, set_user_event_status);
  CLSCOPE_ENTRY(clRetainEvent, Event::retain_handle);
  CLSCOPE_ENTRY(clReleaseEvent, Event::release_handle);
  CLSCOPE_ENTRY(clWaitForEvents, wait_for_events);
  CLSCOPE_ENTRY(clGetEventInfo, get_event_info);
  CLSCOPE_ENTRY(clGetEventProfilingInfo, get_profiling_info);
  CLSCOPE_ENTRY(clSetEventCallback, set_event_callback);
}

}  // namespace clscope::runtime
