// Fences, barriers, and the atomics and address-space functions that libclc lacks.
#include "library.h"

// A fence on local memory alone need not wait for global accesses.
#define FENCE(flags, order, scope) \
  if (((flags) & ~CLK_LOCAL_MEM_FENCE) != 0) { __builtin_amdgcn_fence(order, scope); } \
  else if ((flags) != 0) { __builtin_amdgcn_fence(order, scope, "local"); }

#define SCOPED_FENCE(flags, order, scope) \
  if (scope == memory_scope_all_svm_devices) { FENCE(flags, order, "") } \
  else if (scope == memory_scope_device) { FENCE(flags, order, "agent") } \
  else if (scope == memory_scope_work_group) { FENCE(flags, order, "workgroup") } \
  else { FENCE(flags, order, "wavefront") }

BUILTIN void mem_fence(cl_mem_fence_flags flags) { FENCE(flags, __ATOMIC_ACQ_REL, "workgroup") }
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { FENCE(flags, __ATOMIC_ACQUIRE, "workgroup") }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { FENCE(flags, __ATOMIC_RELEASE, "workgroup") }

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  if (order == memory_order_acquire) { SCOPED_FENCE(flags, __ATOMIC_ACQUIRE, scope) }
  if (order == memory_order_release) { SCOPED_FENCE(flags, __ATOMIC_RELEASE, scope) }
  if (order == memory_order_acq_rel) { SCOPED_FENCE(flags, __ATOMIC_ACQ_REL, scope) }
  if (order == memory_order_seq_cst) { SCOPED_FENCE(flags, __ATOMIC_SEQ_CST, scope) }
}

#define BARRIER(name, instruction, own_scope) \
  BUILTIN void name(cl_mem_fence_flags flags, memory_scope scope) { \
    SCOPED_FENCE(flags, __ATOMIC_RELEASE, scope) \
    instruction(); \
    SCOPED_FENCE(flags, __ATOMIC_ACQUIRE, scope) \
  } \
  BUILTIN void name(cl_mem_fence_flags flags) { name(flags, own_scope); }
BARRIER(work_group_barrier, __builtin_amdgcn_s_barrier, memory_scope_work_group)
BARRIER(sub_group_barrier, __builtin_amdgcn_wave_barrier, memory_scope_sub_group)

BUILTIN void barrier(cl_mem_fence_flags flags) {
  FENCE(flags, __ATOMIC_RELEASE, "workgroup")
  __builtin_amdgcn_s_barrier();
  FENCE(flags, __ATOMIC_ACQUIRE, "workgroup")
}

// cl_clscope_global_sync. One work-item of each group counts it in, and waits for the others.
BUILTIN void global_barrier(cl_mem_fence_flags flags) {
  volatile local uint* arrived = __clscope_groups_arrived();
  FENCE(flags, __ATOMIC_RELEASE, "agent")
  __builtin_amdgcn_s_barrier();
  if (get_local_linear_id() == 0) {
    const uint groups = get_num_groups(0) * get_num_groups(1) * get_num_groups(2);
    const uint ticket = atomic_inc(arrived);
    const uint all = ticket - ticket % groups + groups;
    while ((int)(*arrived - all) < 0) {}
  }
  __builtin_amdgcn_s_barrier();
  FENCE(flags, __ATOMIC_ACQUIRE, "agent")
}

// cl_ext_atomic_counters_32. A counter is an offset in the GDS, which the back end sees as the LDS.
struct __clscope_counter32;
#define COUNT(name, by) \
  __attribute__((always_inline)) uint name(local struct __clscope_counter32* counter) { \
    return atomic_add((volatile local uint*)counter, by); \
  }
COUNT(__clscope_count_up, 1)
COUNT(__clscope_count_down, -1)

// An atomic_uintptr_t is stepped by a ptrdiff_t.
#define STEP(name, space) \
  BUILTIN ulong name(volatile space atomic_ulong*, ulong); \
  BUILTIN ulong name##_explicit(volatile space atomic_ulong*, ulong, memory_order); \
  BUILTIN ulong name##_explicit(volatile space atomic_ulong*, ulong, memory_order, memory_scope); \
  BUILTIN ulong name(volatile space atomic_ulong* at, long by) { return name(at, (ulong)by); } \
  BUILTIN ulong name##_explicit(volatile space atomic_ulong* at, long by, memory_order order) { \
    return name##_explicit(at, (ulong)by, order); \
  } \
  BUILTIN ulong name##_explicit(volatile space atomic_ulong* at, long by, memory_order order, memory_scope scope) { \
    return name##_explicit(at, (ulong)by, order, scope); \
  }
STEP(atomic_fetch_add, generic)
STEP(atomic_fetch_sub, generic)

#define IS_LOCAL(pointer) __builtin_amdgcn_is_shared(pointer)
#define IS_PRIVATE(pointer) __builtin_amdgcn_is_private(pointer)
#define IS_GLOBAL(pointer) (!IS_LOCAL(pointer) && !IS_PRIVATE(pointer))
#define TO_SPACE(space, TEST) \
  __attribute__((always_inline)) space void* __to_##space(generic void* pointer) { return TEST(pointer) ? (space void*)pointer : 0; }
TO_SPACE(global, IS_GLOBAL)
TO_SPACE(local, IS_LOCAL)
TO_SPACE(private, IS_PRIVATE)

BUILTIN cl_mem_fence_flags get_fence(const generic void* pointer) { return IS_LOCAL(pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE; }
BUILTIN cl_mem_fence_flags get_fence(generic void* pointer) { return get_fence((const generic void*)pointer); }
