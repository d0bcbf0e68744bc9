// Work-item functions, and the copies that a whole group makes.
#include "library.h"

// Each dimension is a case of its own, so that LLVM sees loads at constant offsets and replaces
// them where reqd_work_group_size gives the answer.
#define BY_DIMENSION(x, y, z, otherwise) \
  switch (dimension) { case 0: return x; case 1: return y; case 2: return z; default: return otherwise; }
#define EACH_DIMENSION(VALUE, otherwise) BY_DIMENSION(VALUE(0, x), VALUE(1, y), VALUE(2, z), otherwise)

#define LOCAL_ID(n, axis) __builtin_amdgcn_workitem_id_##axis()
#define GROUP_ID(n, axis) __builtin_amdgcn_workgroup_id_##axis()
#define FULL_GROUPS(n, axis) HIDDEN(uint, 0)[n]
#define GROUP_SIZE(n, axis) (uint) HIDDEN(ushort, 12)[n]
#define LAST_GROUP_SIZE(n, axis) (uint) HIDDEN(ushort, 18)[n]
#define OFFSET(n, axis) HIDDEN(ulong, 40)[n]
#define LOCAL_SIZE(n, axis) \
  (GROUP_ID(n, axis) < FULL_GROUPS(n, axis) ? GROUP_SIZE(n, axis) : LAST_GROUP_SIZE(n, axis))
#define GROUPS(n, axis) (FULL_GROUPS(n, axis) + (LAST_GROUP_SIZE(n, axis) != 0))
#define GLOBAL_SIZE(n, axis) (FULL_GROUPS(n, axis) * GROUP_SIZE(n, axis) + LAST_GROUP_SIZE(n, axis))
#define GLOBAL_ID(n, axis) \
  ((size_t)(GROUP_ID(n, axis) * GROUP_SIZE(n, axis) + LOCAL_ID(n, axis)) + OFFSET(n, axis))

BUILTIN uint get_work_dim(void) { return *HIDDEN(ushort, 64); }
BUILTIN size_t get_local_id(uint dimension) { EACH_DIMENSION(LOCAL_ID, 0) }
BUILTIN size_t get_group_id(uint dimension) { EACH_DIMENSION(GROUP_ID, 0) }
BUILTIN size_t get_global_id(uint dimension) { EACH_DIMENSION(GLOBAL_ID, 0) }
BUILTIN size_t get_global_offset(uint dimension) { EACH_DIMENSION(OFFSET, 0) }
BUILTIN size_t get_local_size(uint dimension) { EACH_DIMENSION(LOCAL_SIZE, 1) }
BUILTIN size_t get_enqueued_local_size(uint dimension) { EACH_DIMENSION(GROUP_SIZE, 1) }
BUILTIN size_t get_num_groups(uint dimension) { EACH_DIMENSION(GROUPS, 1) }
BUILTIN size_t get_global_size(uint dimension) { EACH_DIMENSION(GLOBAL_SIZE, 1) }

BUILTIN size_t get_local_linear_id(void) {
  const uint row = (uint)get_local_id(2) * (uint)get_local_size(1) + (uint)get_local_id(1);
  return row * (uint)get_local_size(0) + (uint)get_local_id(0);
}

BUILTIN size_t get_global_linear_id(void) {
  const size_t plane = get_global_id(2) - get_global_offset(2);
  const size_t row = plane * get_global_size(1) + get_global_id(1) - get_global_offset(1);
  return row * get_global_size(0) + get_global_id(0) - get_global_offset(0);
}

#define COPY_LOOP(statement) \
  const uint items = get_local_size(0) * get_local_size(1) * get_local_size(2); \
  _Pragma("nounroll") for (uint i = get_local_linear_id(); i < (uint)count; i += items) statement; \
  return event;

// The mark on its store tells the frontend that a word goes from memory straight to the LDS.
static __attribute__((always_inline)) event_t fetch_direct(local uint* to, const global uint* from, size_t count, event_t event) {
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

// Room for one record of printf, or null when the buffer is full.
__attribute__((always_inline)) global char* __clscope_printf_reserve(uint bytes) {
  typedef global uint* Words;
  Words buffer = *HIDDEN(Words, 72);
  const uint room = buffer[1];
  if (buffer[0] > room) return 0;
  const uint start = atomic_add(buffer, bytes);
  return start + bytes <= room ? (global char*)buffer + start : 0;
}
