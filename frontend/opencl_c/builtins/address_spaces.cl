// OpenCL C 2.0's functions on generic pointers: to_global, to_local, to_private and get_fence.
#include "library.h"

#define IS_LOCAL(pointer) __builtin_amdgcn_is_shared(pointer)
#define IS_PRIVATE(pointer) __builtin_amdgcn_is_private(pointer)
#define IS_GLOBAL(pointer) (!IS_LOCAL(pointer) && !IS_PRIVATE(pointer))
#define TO_SPACE(space, TEST) \
  INLINE space void* __to_##space(generic void* pointer) { return TEST(pointer) ? (space void*)pointer : 0; }
TO_SPACE(global, IS_GLOBAL)
TO_SPACE(local, IS_LOCAL)
TO_SPACE(private, IS_PRIVATE)

BUILTIN cl_mem_fence_flags get_fence(const generic void* pointer) { return IS_LOCAL(pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE; }
BUILTIN cl_mem_fence_flags get_fence(generic void* pointer) { return get_fence((const generic void*)pointer); }
