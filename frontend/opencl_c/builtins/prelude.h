// Included before every program: declares the built-ins that Clang does not know.
#pragma clang system_header

#define __CLSCOPE_SIZES(DECLARE) DECLARE() DECLARE(2) DECLARE(3) DECLARE(4) DECLARE(8) DECLARE(16)
#define __CLSCOPE_PURE __attribute__((overloadable, const))
#define __CLSCOPE_OF_THREE(name, type) type __CLSCOPE_PURE name(type, type, type)

#ifdef cl_amd_media_ops
#define __CLSCOPE_MEDIA(n)                      \
  __CLSCOPE_OF_THREE(amd_bitalign, uint##n);    \
  __CLSCOPE_OF_THREE(amd_bytealign, uint##n);   \
  __CLSCOPE_OF_THREE(amd_lerp, uint##n);        \
  __CLSCOPE_OF_THREE(amd_sad, uint##n);         \
  __CLSCOPE_OF_THREE(amd_sadhi, uint##n);       \
  float##n __CLSCOPE_PURE amd_unpack0(uint##n); \
  float##n __CLSCOPE_PURE amd_unpack1(uint##n); \
  float##n __CLSCOPE_PURE amd_unpack2(uint##n); \
  float##n __CLSCOPE_PURE amd_unpack3(uint##n);
__CLSCOPE_SIZES(__CLSCOPE_MEDIA)
uint __CLSCOPE_PURE amd_pack(float4);
uint __CLSCOPE_PURE amd_sad4(uint4, uint4, uint);
#endif

#ifdef cl_amd_media_ops2
#define __CLSCOPE_ORDERED(type)       \
  __CLSCOPE_OF_THREE(amd_min3, type); \
  __CLSCOPE_OF_THREE(amd_max3, type); \
  __CLSCOPE_OF_THREE(amd_median3, type)
#define __CLSCOPE_MEDIA2(n)                                      \
  __CLSCOPE_OF_THREE(amd_msad, uint##n);                         \
  __CLSCOPE_OF_THREE(amd_sadw, uint##n);                         \
  __CLSCOPE_OF_THREE(amd_sadd, uint##n);                         \
  __CLSCOPE_OF_THREE(amd_bfe, uint##n);                          \
  __CLSCOPE_ORDERED(int##n);                                     \
  __CLSCOPE_ORDERED(uint##n);                                    \
  __CLSCOPE_ORDERED(float##n);                                   \
  int##n __CLSCOPE_PURE amd_bfe(int##n, uint##n, uint##n);       \
  uint##n __CLSCOPE_PURE amd_bfm(uint##n, uint##n);              \
  ulong##n __CLSCOPE_PURE amd_qsad(ulong##n, uint##n, ulong##n); \
  ulong##n __CLSCOPE_PURE amd_mqsad(ulong##n, uint##n, ulong##n);
__CLSCOPE_SIZES(__CLSCOPE_MEDIA2)
#endif

#ifdef cl_ext_atomic_counters_32
typedef __local struct __clscope_counter32* counter32_t;
// A declaration hides the overloads that Clang knows, so those are declared again.
#define __CLSCOPE_COUNT(name, step)                                  \
  uint __attribute__((overloadable)) name(counter32_t) __asm(#step); \
  __CLSCOPE_STEP(name, __global) __CLSCOPE_STEP(name, __local)
#define __CLSCOPE_STEP(name, space)                            \
  int __attribute__((overloadable)) name(volatile space int*); \
  uint __attribute__((overloadable)) name(volatile space uint*);
__CLSCOPE_COUNT(atomic_inc, __clscope_count_up)
__CLSCOPE_COUNT(atomic_dec, __clscope_count_down)
#endif

#ifdef cl_clscope_gds
#define __gds __local __attribute__((annotate("gds")))
#endif

#ifdef cl_clscope_global_sync
void __attribute__((overloadable, convergent)) global_barrier(cl_mem_fence_flags);
#endif
