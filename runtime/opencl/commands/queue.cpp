#include "runtime/opencl/commands/queue.h"

#include "runtime/opencl/entry.h"
#include "runtime/opencl/info_query.h"
#include "runtime/opencl/platform/platform.h"

namespace clscope::runtime {
namespace {

constexpr cl_command_queue_properties kOnDevice = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;

void check_properties(cl_command_queue_properties properties) {
  const cl_command_queue_properties unknown =
      properties & ~cl_bitfield{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE};
  require(unknown == 0, CL_INVALID_VALUE, "{:#x} is not a property of queues", unknown);
}

Ref<Queue> new_queue(cl_context context, cl_device_id device,
                     cl_command_queue_properties properties) {
  auto queue = std::make_shared<Queue>();
  queue->context = Context::from(context);
  queue->device = Device::from(device);
  require(queue->context->has(*queue->device), CL_INVALID_DEVICE,
          "the device is not in the context");
  check_properties(properties);
  queue->properties = properties;
  return queue;
}

cl_command_queue create_queue(cl_context context, cl_device_id device,
                              cl_command_queue_properties properties) {
  const Ref<Queue> queue = new_queue(context, device, properties);
  queue->number_in_context = queue->context->queues_made++;
  queue->number = platform().queues_made++;
  return queue->hand_out();
}

cl_command_queue create_device_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, std::uint64_t bytes) {
  const Ref<Queue> queue = new_queue(context, device, properties & ~kOnDevice);
  require(queue->device->has_opencl_2(), CL_INVALID_QUEUE_PROPERTIES,
          "the {} has no queues on the device; the Radeon RX 5700 XT has",
          queue->device->product());
  require((properties & CL_QUEUE_ON_DEVICE) != 0 &&
              (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0,
          CL_INVALID_VALUE,
          "a queue on the device needs CL_QUEUE_ON_DEVICE, and must be out of order");
  require(bytes <= sim::ChildLaunches::kQueueBytes, CL_INVALID_VALUE,
          "a queue on the device has at most {} bytes", sim::ChildLaunches::kQueueBytes);
  queue->properties = properties;
  queue->device_queue_bytes = bytes != 0 ? bytes : Limits::kDeviceQueueBytes;
  if ((properties & CL_QUEUE_ON_DEVICE_DEFAULT) != 0) {
    std::weak_ptr<Queue>& standing = queue->context->default_device_queues[queue->device.get()];
    if (const Ref<Queue> earlier = standing.lock()) return earlier->hand_out();
    standing = queue;
  }
  return queue->hand_out();
}

cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                              const cl_queue_properties* list) {
  cl_command_queue_properties properties = 0;
  std::uint64_t bytes = 0;
  for (; list != nullptr && *list != 0; list += 2) {
    require(*list == CL_QUEUE_PROPERTIES || *list == CL_QUEUE_SIZE, CL_INVALID_VALUE,
            "{:#x} is not a property of queues", *list);
    (*list == CL_QUEUE_SIZE ? bytes : properties) = list[1];
  }
  if ((properties & kOnDevice) != 0 || bytes != 0)
    return create_device_queue(context, device, properties, bytes);
  return create_queue(context, device, properties);
}

void flush(cl_command_queue handle) { platform().scheduler.flush(*Queue::from(handle)); }
void finish(cl_command_queue handle) { Queue::from(handle)->finish(); }

void release_queue(cl_command_queue handle) {
  const Ref<Queue> queue = Queue::from(handle);
  Queue::release_handle(handle);
  platform().scheduler.flush(*queue);
  // The host may never look at these commands again, and they must still run.
  if (queue->references() == 0) platform().scheduler.catch_up();
}

void set_queue_property(cl_command_queue handle, cl_command_queue_properties properties,
                        cl_bool enable, cl_command_queue_properties* before) {
  const Ref<Queue> queue = Queue::from(handle);
  check_properties(properties);
  if (before != nullptr) *before = queue->properties;
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) queue->finish();
  queue->properties = enable ? queue->properties | properties : queue->properties & ~properties;
}

void get_queue_info(cl_command_queue handle, cl_command_queue_info name, std::size_t room,
                    void* value, std::size_t* size) {
  const Ref<Queue> queue = Queue::from(handle);
  const Answer answer{room, value, size};
  switch (name) {
    case CL_QUEUE_CONTEXT: return answer.as<cl_context>(queue->context->handle());
    case CL_QUEUE_DEVICE: return answer.as<cl_device_id>(queue->device->handle());
    case CL_QUEUE_REFERENCE_COUNT: return answer.as<cl_uint>(queue->references());
    case CL_QUEUE_PROPERTIES: return answer.as<cl_command_queue_properties>(queue->properties);
    case CL_QUEUE_SIZE:
      require(queue->is_on_device(), CL_INVALID_COMMAND_QUEUE,
              "only a queue on the device has a size");
      return answer.as<cl_uint>(queue->device_queue_bytes);
    default: refuse_query(name);
  }
}

template <cl_command_type type>
void enqueue_empty(cl_command_queue queue, cl_uint count, const cl_event* list, cl_event* out) {
  Queue::from(queue)->enqueue(type, {}, {count, list, out});
}

void enqueue_old_marker(cl_command_queue queue, cl_event* out) {
  Queue::from(queue);
  require(out != nullptr, CL_INVALID_VALUE, "a marker needs a place for its event");
  enqueue_empty<CL_COMMAND_MARKER>(queue, 0, nullptr, out);
}

void enqueue_old_barrier(cl_command_queue queue) {
  enqueue_empty<CL_COMMAND_BARRIER>(queue, 0, nullptr, nullptr);
}

void enqueue_wait_for_events(cl_command_queue queue, cl_uint count, const cl_event* list) {
  Queue::from(queue);
  require(count > 0 && list != nullptr, CL_INVALID_VALUE, "the list of events is empty");
  for (cl_event event : std::span(list, count)) Event::from(event);
  enqueue_empty<CL_COMMAND_BARRIER>(queue, count, list, nullptr);
}

std::vector<Ref<Event>> events_of(const Waits& waits, const Ref<Context>& context) {
  require((waits.count == 0) == (waits.list == nullptr), CL_INVALID_EVENT_WAIT_LIST,
          "the wait list must be null exactly when its length is 0");
  std::vector<Ref<Event>> events;
  for (cl_event handle : std::span(waits.list, waits.count)) {
    events.push_back(Event::from(handle, CL_INVALID_EVENT_WAIT_LIST));
    require(events.back()->context == context, CL_INVALID_CONTEXT,
            "an event of the wait list belongs to another context");
  }
  return events;
}

}  // namespace

Ref<Memory> Queue::memory(cl_mem handle) const {
  Ref<Memory> memory = Memory::from(handle);
  require(memory->context == context, CL_INVALID_CONTEXT,
          "the memory object and the queue belong to different contexts");
  return memory;
}

Ref<Memory> Queue::buffer(cl_mem handle) const {
  Ref<Memory> buffer = memory(handle);
  require(buffer->is_buffer(), CL_INVALID_MEM_OBJECT, "the memory object is not a buffer");
  return buffer;
}

Ref<Memory> Queue::image(cl_mem handle) const {
  Ref<Memory> image = memory(handle);
  require(image->image.has_value(), CL_INVALID_MEM_OBJECT, "the memory object is not an image");
  device->require_images();
  return image;
}

void Queue::enqueue(cl_command_type type, Command command, const Waits& waits, cl_bool blocking) {
  require(!is_on_device(), CL_INVALID_COMMAND_QUEUE, "only kernels can use a queue on the device");
  const std::vector<Ref<Event>> named = events_of(waits, context);
  Scheduler& scheduler = platform().scheduler;
  Device& worker = command.device != nullptr ? *command.device : *device;
  const Ref<Event> event = scheduler.new_event(type, worker, std::move(command));
  event->context = context;
  event->queue = ref();
  for (const Ref<Event>& earlier : named) Scheduler::order(*earlier, event, true);

  const bool in_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  const bool is_empty = type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER;
  if (!in_order && is_empty && named.empty()) {
    for (const auto& [unused, earlier] : unfinished_) Scheduler::order(*earlier, event, false);
    event->ready_ns = std::max(event->ready_ns, latest_end_ns_);
  } else if (const auto barrier = unfinished_.find(barrier_); barrier != unfinished_.end()) {
    Scheduler::order(*barrier->second, event, false);
  }
  event->ready_ns = std::max(event->ready_ns, barrier_end_ns_);
  if (in_order || type == CL_COMMAND_BARRIER) barrier_ = event->number;
  unfinished_.emplace(event->number, event);

  if (event->command.on_enqueue) event->command.on_enqueue(event);
  scheduler.add(event);
  if (blocking) {
    scheduler.wait(event);
    require_success(*event);
  }
  if (waits.out != nullptr) *waits.out = event->hand_out();
}

void Queue::retire(const Event& event) {
  latest_end_ns_ = std::max(latest_end_ns_, event.end_ns);
  if (event.number == barrier_) barrier_end_ns_ = event.end_ns;
  unfinished_.erase(event.number);
}

void Queue::finish() {
  Scheduler& scheduler = platform().scheduler;
  // Commands that other threads add meanwhile are not waited for.
  const std::uint64_t last = unfinished_.empty() ? 0 : unfinished_.rbegin()->first;
  while (!unfinished_.empty() && unfinished_.begin()->first <= last) {
    scheduler.wait(Ref<Event>(unfinished_.begin()->second));
  }
  scheduler.observe(latest_end_ns_);
}

void require_success(const Event& event) {
  require(event.status == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
          "a command that was waited for ended with status {}", event.status);
}

void add_queue_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clCreateCommandQueue, create_queue);
  CLSCOPE_ENTRY(clCreateCommandQueueWithProperties, create_queue_with_properties);
  CLSCOPE_ENTRY(clRetainCommandQueue, Queue::retain_handle);
  CLSCOPE_ENTRY(clReleaseCommandQueue, release_queue);
  CLSCOPE_ENTRY(clSetCommandQueueProperty, set_queue_property);
  CLSCOPE_ENTRY(clGetCommandQueueInfo, get_queue_info);
  CLSCOPE_ENTRY(clFlush, flush);
  CLSCOPE_ENTRY(clFinish, finish);
  CLSCOPE_ENTRY(clEnqueueMarkerWithWaitList, enqueue_empty<CL_COMMAND_MARKER>);
  CLSCOPE_ENTRY(clEnqueueBarrierWithWaitList, enqueue_empty<CL_COMMAND_BARRIER>);
  CLSCOPE_ENTRY(clEnqueueMarker, enqueue_old_marker);
  CLSCOPE_ENTRY(clEnqueueBarrier, enqueue_old_barrier);
  CLSCOPE_ENTRY(clEnqueueWaitForEvents, enqueue_wait_for_events);
}

}  // namespace clscope::runtime
