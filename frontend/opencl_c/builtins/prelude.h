// Included before every program: declares the built-ins that Clang does not know.
#pragma clang system_header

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
