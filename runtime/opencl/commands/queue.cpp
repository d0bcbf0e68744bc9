#include "runtime/opencl/commands/queue.h"

#include "runtime/opencl/entry.h"
#include "runtime/opencl/info_query.h"
#include "runtime/opencl/platform/platform.h"

namespace clscope::runtime::opencl {
namespace {

constexpr cl_command_queue_properties kOnDevice = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;

void check_properties(cl_command_queue_properties properties) {
  const cl_command_queue_properties unknown =
      properties & ~cl_bitfield{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE};
  require(unknown == 0, CL_INVALID_VALUE, "{:#x} is not a property of queues", unknown);
}

Device& device_in(const Context& context, cl_device_id handle) {
  Device& device = device_from(handle);
  require(context.has(device), CL_INVALID_DEVICE, "the device is not in the context");
  return device;
}

cl_command_queue create_queue(cl_context context_handle, cl_device_id device_handle,
                              cl_command_queue_properties properties) {
  const Ref<Context> context = Context::from(context_handle);
  Device& device = device_in(*context, device_handle);
  check_properties(properties);
  // The queues of a context take the card's hardware queues in turn.
  const Ref<ApiQueue> queue = engine().make_queue<ApiQueue>(device, context->queues_made++);
  queue->context = context;
  queue->set_properties(properties);
  return queue->hand_out();
}

// The host cannot enqueue to it, so it takes no hardware queue and no number on the timeline.
cl_command_queue create_device_queue(cl_context context_handle, cl_device_id device,
                                     cl_command_queue_properties properties, std::uint64_t bytes) {
  const Ref<Context> context = Context::from(context_handle);
  const auto queue = std::make_shared<ApiQueue>(device_in(*context, device), 0, 0);
  queue->context = context;
  check_properties(properties & ~kOnDevice);
  require(has_opencl_2(queue->device), CL_INVALID_QUEUE_PROPERTIES,
          "the {} has no queues on the device; the Radeon RX 5700 XT has", queue->device.product());
  require((properties & CL_QUEUE_ON_DEVICE) != 0 &&
              (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0,
          CL_INVALID_VALUE,
          "a queue on the device needs CL_QUEUE_ON_DEVICE, and must be out of order");
  require(bytes <= sim::ChildLaunches::kQueueBytes, CL_INVALID_VALUE,
          "a queue on the device has at most {} bytes", sim::ChildLaunches::kQueueBytes);
  queue->set_properties(properties);
  queue->device_queue_bytes = bytes != 0 ? bytes : kPreferredDeviceQueueBytes;
  if ((properties & CL_QUEUE_ON_DEVICE_DEFAULT) != 0) {
    std::weak_ptr<ApiQueue>& default_queue = queue->context->default_device_queues[&queue->device];
    if (const Ref<ApiQueue> earlier = default_queue.lock()) return earlier->hand_out();
    default_queue = queue;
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

void flush(cl_command_queue handle) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  scheduler().flush(*queue);
}
void finish(cl_command_queue handle) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  require(scheduler().finish(*queue), CL_OUT_OF_RESOURCES,
          "a read or a map did not happen, because the command that wrote its memory failed");
}

void release_queue(cl_command_queue handle) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  ApiQueue::release_handle(handle);
  scheduler().flush(*queue);
  // The host may never look at these commands again, and they must still run.
  if (queue->references() == 0) scheduler().drain(*queue);
}

void set_queue_property(cl_command_queue handle, cl_command_queue_properties properties,
                        cl_bool enable, cl_command_queue_properties* before) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  check_properties(properties);
  if (before != nullptr) *before = queue->properties();
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) scheduler().finish(*queue);
  queue->set_properties(enable ? queue->properties() | properties
                               : queue->properties() & ~properties);
}

void get_queue_info(cl_command_queue handle, cl_command_queue_info name, std::size_t capacity,
                    void* value, std::size_t* size) {
  const Ref<ApiQueue> queue = ApiQueue::from(handle);
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_QUEUE_CONTEXT: return answer.as<cl_context>(queue->context->handle());
    case CL_QUEUE_DEVICE: return answer.as<cl_device_id>(handle_of(queue->device));
    case CL_QUEUE_REFERENCE_COUNT: return answer.as<cl_uint>(queue->references());
    case CL_QUEUE_PROPERTIES: return answer.as<cl_command_queue_properties>(queue->properties());
    case CL_QUEUE_SIZE:
      require(queue->is_on_device(), CL_INVALID_COMMAND_QUEUE,
              "only a queue on the device has a size");
      return answer.as<cl_uint>(queue->device_queue_bytes);
    default: reject_query(name);
  }
}

template <cl_command_type type>
void enqueue_empty(cl_command_queue queue, cl_uint count, const cl_event* list, cl_event* out) {
  ApiQueue::from(queue)->enqueue(type, {}, {count, list, out});
}

void enqueue_old_marker(cl_command_queue queue, cl_event* out) {
  ApiQueue::from(queue);
  require(out != nullptr, CL_INVALID_VALUE, "a marker needs a place for its event");
  enqueue_empty<CL_COMMAND_MARKER>(queue, 0, nullptr, out);
}

void enqueue_old_barrier(cl_command_queue queue) {
  enqueue_empty<CL_COMMAND_BARRIER>(queue, 0, nullptr, nullptr);
}

void enqueue_wait_for_events(cl_command_queue queue, cl_uint count, const cl_event* list) {
  ApiQueue::from(queue);
  require(count > 0 && list != nullptr, CL_INVALID_VALUE, "the list of events is empty");
  for (cl_event event : std::span(list, count)) ApiEvent::from(event);
  enqueue_empty<CL_COMMAND_BARRIER>(queue, count, list, nullptr);
}

std::vector<Ref<Event>> wait_list_of(const EventParameters& events, const Ref<Context>& context) {
  require((events.wait_count == 0) == (events.wait_list == nullptr), CL_INVALID_EVENT_WAIT_LIST,
          "the wait list must be null exactly when its length is 0");
  std::vector<Ref<Event>> wait_list;
  for (cl_event handle : std::span(events.wait_list, events.wait_count)) {
    Ref<ApiEvent> event = ApiEvent::from(handle, CL_INVALID_EVENT_WAIT_LIST);
    require(event->context == context, CL_INVALID_CONTEXT,
            "an event of the wait list belongs to another context");
    wait_list.push_back(std::move(event));
  }
  return wait_list;
}

CommandKind kind_of(cl_command_type type) {
  switch (type) {
    case CL_COMMAND_NDRANGE_KERNEL:
    case CL_COMMAND_TASK: return CommandKind::launch;
    case CL_COMMAND_READ_BUFFER:
    case CL_COMMAND_READ_BUFFER_RECT:
    case CL_COMMAND_READ_IMAGE: return CommandKind::read;
    case CL_COMMAND_WRITE_BUFFER:
    case CL_COMMAND_WRITE_BUFFER_RECT:
    case CL_COMMAND_WRITE_IMAGE: return CommandKind::write;
    case CL_COMMAND_FILL_BUFFER:
    case CL_COMMAND_FILL_IMAGE:
    case CL_COMMAND_SVM_MEMFILL: return CommandKind::fill;
    case CL_COMMAND_MAP_BUFFER:
    case CL_COMMAND_MAP_IMAGE:
    case CL_COMMAND_SVM_MAP: return CommandKind::map;
    case CL_COMMAND_UNMAP_MEM_OBJECT:
    case CL_COMMAND_SVM_UNMAP: return CommandKind::unmap;
    case CL_COMMAND_MIGRATE_MEM_OBJECTS: return CommandKind::migrate;
    case CL_COMMAND_MARKER: return CommandKind::marker;
    case CL_COMMAND_BARRIER: return CommandKind::barrier;
    case CL_COMMAND_SVM_FREE: return CommandKind::free;
    default: return CommandKind::copy;
  }
}

}  // namespace

Ref<ApiMemory> ApiQueue::memory(cl_mem handle) const {
  Ref<ApiMemory> memory = ApiMemory::from(handle);
  require(memory->context == context, CL_INVALID_CONTEXT,
          "the memory object and the queue belong to different contexts");
  return memory;
}

Ref<ApiMemory> ApiQueue::buffer(cl_mem handle) const {
  Ref<ApiMemory> buffer = memory(handle);
  require(buffer->is_buffer(), CL_INVALID_MEM_OBJECT, "the memory object is not a buffer");
  return buffer;
}

Ref<ApiMemory> ApiQueue::image(cl_mem handle) const {
  Ref<ApiMemory> image = memory(handle);
  require(image->image.has_value(), CL_INVALID_MEM_OBJECT, "the memory object is not an image");
  require_images(device);
  return image;
}

void ApiQueue::set_properties(cl_command_queue_properties properties) {
  properties_ = properties;
  is_out_of_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

void ApiQueue::enqueue(cl_command_type type, Command command, const EventParameters& events,
                       cl_bool blocking) {
  require(!is_on_device(), CL_INVALID_COMMAND_QUEUE, "only kernels can use a queue on the device");
  const std::vector<Ref<Event>> wait_list = wait_list_of(events, context);
  const auto event = std::make_shared<ApiEvent>();
  event->context = context;
  event->type = type;
  command.kind = kind_of(type);
  scheduler().enqueue(ref(), std::move(command), wait_list, event);
  if (blocking) {
    scheduler().wait(event);
    event->require_success();
  }
  if (events.out != nullptr) *events.out = event->hand_out();
}

void add_queue_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clCreateCommandQueue, create_queue);
  CLSCOPE_ENTRY(clCreateCommandQueueWithProperties, create_queue_with_properties);
  CLSCOPE_ENTRY(clRetainCommandQueue, ApiQueue::retain_handle);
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

}  // namespace clscope::runtime::opencl
