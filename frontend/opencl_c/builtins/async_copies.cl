// The async_work_group copies. The group's work-items share the elements and copy them at once, so
// waiting for a copy is only a barrier.
#include "library.h"

#define COPY_LOOP(statement) \
  const uint items = get_local_size(0) * get_local_size(1) * get_local_size(2); \
  _Pragma("nounroll") for (uint i = get_local_linear_id(); i < (uint)count; i += items) statement; \
  return event;

// The non-temporal store tells wave/memory.cpp that each word goes from memory straight to the LDS,
// past the registers.
static INLINE event_t fetch_direct(local uint* to, const global uint* from, size_t count, event_t event) {
  COPY_LOOP(__builtin_nontemporal_store(from[i], to + i))
}

#define COPIES(n, type) \
  BUILTIN event_t async_work_group_copy(local type##n* to, const global type##n* from, size_t count, event_t event) { \
    if (__clscope_has_direct_to_lds() && sizeof *to % 4 == 0) return fetch_direct((local uint*)to, (const global uint*)from, sizeof *to / 4 * count, event); \
    COPY_LOOP(to[i] = from[i]) \
  } \
  BUILTIN event_t async_work_group_copy(global type##n* to, const local type##n* from, size_t count, event_t event) { COPY_LOOP(to[i] = from[i]) } \
  BUILTIN event_t async_work_group_strided_copy(local type##n* to, const global type##n* from, size_t count, size_t stride, event_t event) { COPY_LOOP(to[i] = from[i * stride]) } \
  BUILTIN event_t async_work_group_strided_copy(global type##n* to, const local type##n* from, size_t count, size_t stride, event_t event) { COPY_LOOP(to[i * stride] = from[i]) }

EACH_SIZE(COPIES, char)
EACH_SIZE(COPIES, uchar)
EACH_SIZE(COPIES, short)
EACH_SIZE(COPIES, ushort)
EACH_SIZE(COPIES, int)
EACH_SIZE(COPIES, uint)
EACH_SIZE(COPIES, long)
EACH_SIZE(COPIES, ulong)
EACH_SIZE(COPIES, half)
EACH_SIZE(COPIES, float)
EACH_SIZE(COPIES, double)

BUILTIN void wait_group_events(int count, private event_t* events) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
BUILTIN void wait_group_events(int count, generic event_t* events) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
