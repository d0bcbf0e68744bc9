// Memory fences and barriers. libclc's barrier fences the whole device, which empties the
// first-level cache; a work-group needs only a release and an acquire at its own scope.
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

// cl_clscope_global_sync. One work-item of each group adds 1 to a counter in the GDS, and spins
// until the counter reaches the next multiple of the number of groups.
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
