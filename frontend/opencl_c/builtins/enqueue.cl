// Kernels that enqueue kernels. Commands and events go to the device queue, which the simulator
// reads once the kernel has finished.
#include "../../../program/device_queue.h"
#include "library.h"

#define NO_EVENT (~0UL)
typedef global struct DeviceQueue* Queue;
#define QUEUE (*HIDDEN(Queue, 104))

static INLINE bool is_event(ulong handle) { return handle - 1 < kDeviceEvents && QUEUE->events[handle - 1].references != 0; }
static INLINE global struct DeviceEvent* event_of(clk_event_t event) { return &QUEUE->events[__builtin_astype(event, ulong) - 1]; }

static INLINE ulong new_event(int status, uint references) {
  const int left = atomic_dec(&QUEUE->free_event_count);
  if (left <= 0) return NO_EVENT;
  const uint index = QUEUE->free_events[left - 1];
  QUEUE->events[index] = (struct DeviceEvent){status, references};
  return index + 1;
}

BUILTIN queue_t get_default_queue(void) { return __builtin_astype(QUEUE->default_queue, queue_t); }
BUILTIN clk_event_t create_user_event(void) { return __builtin_astype(new_event(CL_SUBMITTED, 1), clk_event_t); }
BUILTIN bool is_valid_event(clk_event_t event) { return is_event(__builtin_astype(event, ulong)); }
BUILTIN void retain_event(clk_event_t event) { if (is_valid_event(event)) atomic_inc(&event_of(event)->references); }
BUILTIN void release_event(clk_event_t event) { if (is_valid_event(event)) atomic_dec(&event_of(event)->references); }
BUILTIN void set_user_event_status(clk_event_t event, int status) { if (is_valid_event(event)) event_of(event)->status = status; }
BUILTIN void capture_event_profiling_info(clk_event_t event, clk_profiling_info name, global void* times) {
  if (!is_valid_event(event)) return;
  if (event_of(event)->status > CL_COMPLETE) {
    event_of(event)->profile_address = (ulong)times;
  } else {
    vstore2(convert_ulong2(as_float2(event_of(event)->profile_address)), 0, (global ulong*)times);
  }
}

BUILTIN ndrange_t ndrange_1D(size_t offset, size_t items, size_t group) { return (ndrange_t){1, {offset}, {items, 1, 1}, {group, 1, 1}}; }
BUILTIN ndrange_t ndrange_1D(size_t items, size_t group) { return ndrange_1D(0, items, group); }
BUILTIN ndrange_t ndrange_1D(size_t items) { return ndrange_1D(0, items, 0); }

#define RANGES(n, z) \
  BUILTIN ndrange_t ndrange_##n##D(const private size_t* offset, const private size_t* items, const private size_t* group) { \
    return (ndrange_t){n, {offset[0], offset[1], z ? offset[z] : 0}, {items[0], items[1], z ? items[z] : 1}, {group[0], group[1], z ? group[z] : 1}}; \
  } \
  BUILTIN ndrange_t ndrange_##n##D(const private size_t* items, const private size_t* group) { \
    const size_t zeros[3] = {0}; \
    return ndrange_##n##D(zeros, items, group); \
  } \
  BUILTIN ndrange_t ndrange_##n##D(const private size_t* items) { \
    const size_t zeros[3] = {0}; \
    return ndrange_##n##D(zeros, items, zeros); \
  }
RANGES(2, 0)
RANGES(3, 2)

static INLINE ulong items_in(const generic size_t* sizes) { return sizes[0] * sizes[1] * sizes[2]; }

// Clang turns enqueue_kernel into a call of this or of the three below. passes/enqueued_blocks.cpp
// has replaced `handle` by the kernel's index plus 1. A block literal's first word is its size.
INLINE int __enqueue_kernel_events_varargs(queue_t target, int flags, const private ndrange_t* range, uint wait_count,
                                           const generic ulong* waits, generic ulong* event, generic void* handle,
                                           const generic uchar* block, uint local_count, const private size_t* local_sizes) {
  const Queue queue = QUEUE;
  if (__builtin_astype(target, ulong) == 0) return CLK_INVALID_QUEUE;
  if (range->workDimension - 1 > 2 || items_in(range->localWorkSize) > queue->max_group_size) return CLK_INVALID_NDRANGE;
  if ((wait_count == 0) != (waits == 0) || wait_count > kDeviceEvents) return CLK_INVALID_EVENT_WAIT_LIST;
  for (uint i = 0; i < wait_count; ++i) {
    if (!is_event(waits[i])) return CLK_INVALID_EVENT_WAIT_LIST;
  }
  for (uint i = 0; i < local_count; ++i) {
    if (local_sizes[i] == 0) return CLK_INVALID_ARG_SIZE;
    if (local_sizes[i] > queue->max_local_bytes) return CLK_OUT_OF_RESOURCES;
  }
  const uint block_bytes = *(const generic uint*)block;
  const uint bytes = sizeof(struct DeviceCommand) + 8 * (wait_count + local_count) + (block_bytes + 7) / 8 * 8;
  // The command holds a reference of its own.
  const ulong made = event != 0 ? new_event(CL_QUEUED, 2) : 0;
  if (made == NO_EVENT) return CLK_EVENT_ALLOCATION_FAILURE;
  const uint start = queue->used_bytes > queue->room_bytes ? queue->room_bytes : atomic_add(&queue->used_bytes, bytes);
  if (start + bytes > queue->room_bytes) {
    if (made != 0) queue->events[made - 1].references = 0;
    return CLK_DEVICE_QUEUE_FULL;
  }

  global struct DeviceCommand* command = (global struct DeviceCommand*)((global char*)(queue + 1) + start);
  *command = (struct DeviceCommand){bytes, (ulong)handle, made, wait_count, local_count, range->workDimension};
  for (uint axis = 0; axis < 3; ++axis) {
    command->offset[axis] = range->globalWorkOffset[axis];
    command->global_size[axis] = range->globalWorkSize[axis];
    command->group_size[axis] = range->localWorkSize[axis];
  }
  global ulong* next = (global ulong*)(command + 1);
  for (uint i = 0; i < wait_count; ++i) atomic_inc(&queue->events[(*next++ = waits[i]) - 1].references);
  for (uint i = 0; i < local_count; ++i) *next++ = local_sizes[i];
  for (uint i = 0; i < block_bytes; ++i) ((global uchar*)next)[i] = block[i];
  if (event != 0) *event = made;
  return CLK_SUCCESS;
}

#define FIRST queue_t target, int flags, const private ndrange_t* range
#define BLOCK generic void* handle, const generic uchar* block
INLINE int __enqueue_kernel_basic_events(FIRST, uint wait_count, const generic ulong* waits, generic ulong* event, BLOCK) {
  return __enqueue_kernel_events_varargs(target, flags, range, wait_count, waits, event, handle, block, 0, 0);
}
INLINE int __enqueue_kernel_varargs(FIRST, BLOCK, uint local_count, const private size_t* local_sizes) {
  return __enqueue_kernel_events_varargs(target, flags, range, 0, 0, 0, handle, block, local_count, local_sizes);
}
INLINE int __enqueue_kernel_basic(FIRST, BLOCK) { return __enqueue_kernel_varargs(target, flags, range, handle, block, 0, 0); }

BUILTIN int enqueue_marker(queue_t target, uint wait_count, const generic clk_event_t* waits, generic clk_event_t* event) {
  const ndrange_t range = ndrange_1D(1);
  const uint empty_block = 0;
  if (wait_count == 0) return CLK_INVALID_EVENT_WAIT_LIST;
  return __enqueue_kernel_basic_events(target, 0, &range, wait_count, (const generic ulong*)waits, (generic ulong*)event, 0,
                                       (const generic uchar*)&empty_block);
}

INLINE uint __get_kernel_work_group_size_impl(BLOCK) { return __clscope_max_group_size(); }
INLINE uint __get_kernel_preferred_work_group_size_multiple_impl(BLOCK) { return __clscope_wave_size(); }
INLINE uint __get_kernel_sub_group_count_for_ndrange_impl(const generic ndrange_t* range, BLOCK) {
  return (items_in(range->localWorkSize) + __clscope_wave_size() - 1) / __clscope_wave_size();
}
INLINE uint __get_kernel_max_sub_group_size_for_ndrange_impl(const generic ndrange_t* range, BLOCK) { return __clscope_wave_size(); }
