// The work-item functions: ids and sizes. They read the hidden arguments at the offsets of AMD's
// code object format, which libclc's do not.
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
