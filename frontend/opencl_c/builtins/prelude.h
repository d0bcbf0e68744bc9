// Included before every program: declares the built-ins that Clang does not know.
#pragma clang system_header

// Only --identity amd offers these two.
#ifdef cl_amd_vec3
#pragma OPENCL EXTENSION cl_amd_vec3 : begin
#pragma OPENCL EXTENSION cl_amd_vec3 : end
#endif
#ifdef cl_amd_popcnt
#pragma OPENCL EXTENSION cl_amd_popcnt : begin
#pragma OPENCL EXTENSION cl_amd_popcnt : end
// clang-format off
#define __CLSCOPE_COUNT(type) \
  static inline type __attribute__((overloadable, nodebug)) popcnt(type __x) { \
    return __builtin_elementwise_popcount(__x); \
  }
#define __CLSCOPE_SIZES(type) \
  __CLSCOPE_COUNT(type) __CLSCOPE_COUNT(type##2) __CLSCOPE_COUNT(type##3) \
  __CLSCOPE_COUNT(type##4) __CLSCOPE_COUNT(type##8) __CLSCOPE_COUNT(type##16)
#define __CLSCOPE_SIGNS(type) __CLSCOPE_SIZES(type) __CLSCOPE_SIZES(u##type)
__CLSCOPE_SIGNS(char) __CLSCOPE_SIGNS(short) __CLSCOPE_SIGNS(int) __CLSCOPE_SIGNS(long)
// clang-format on
#endif

#ifdef cl_ext_atomic_counters_32
    typedef __local struct __clscope_counter32* counter32_t;
uint __attribute__((overloadable)) atomic_inc(counter32_t) __asm("__clscope_count_up");
uint __attribute__((overloadable)) atomic_dec(counter32_t) __asm("__clscope_count_down");
#endif

#ifdef cl_clscope_gds
#define __gds __local __attribute__((annotate("gds")))
#endif

#ifdef cl_clscope_global_sync
void __attribute__((overloadable, convergent)) global_barrier(cl_mem_fence_flags);
#endif
