// cl_amd_media_ops and cl_amd_media_ops2.
#include "library.h"

// Clang allows these instructions only for a named chip, and the library serves all.
uint sum_of_differences(uint, uint, uint) __asm("llvm.amdgcn.sad.u8");
uint high_sum_of_differences(uint, uint, uint) __asm("llvm.amdgcn.sad.hi.u8");
uint sum_of_half_differences(uint, uint, uint) __asm("llvm.amdgcn.sad.u16");
ulong four_sums_of_differences(ulong, uint, ulong) __asm("llvm.amdgcn.qsad.pk.u16.u8");
uint byte_means(uint, uint, uint) __asm("llvm.amdgcn.lerp");

// The extension truncates, and the instruction rounds to the nearest.
BUILTIN uint amd_pack(float4 a) {
  uint word = 0;
  _Pragma("unroll") for (int i = 0; i < 4; ++i) word = __builtin_amdgcn_cvt_pk_u8_f32(trunc(a[i]), i, word);
  return word;
}
BUILTIN uint amd_bitalign(uint a, uint b, uint c) { return __builtin_elementwise_fshr(a, b, c); }
BUILTIN uint amd_bytealign(uint a, uint b, uint c) { return __builtin_amdgcn_alignbyte(a, b, c); }
BUILTIN uint amd_lerp(uint a, uint b, uint c) { return byte_means(a, b, c); }
BUILTIN uint amd_sad(uint a, uint b, uint c) { return sum_of_differences(a, b, c); }
BUILTIN uint amd_sadhi(uint a, uint b, uint c) { return high_sum_of_differences(a, b, c); }
BUILTIN uint amd_sad4(uint4 a, uint4 b, uint c) {
  return amd_sad(a.w, b.w, amd_sad(a.z, b.z, amd_sad(a.y, b.y, amd_sad(a.x, b.x, c))));
}
BUILTIN uint amd_msad(uint a, uint b, uint c) { return __builtin_amdgcn_msad_u8(a, b, c); }
// LLVM has this instruction from GCN 2 on.
BUILTIN ulong amd_qsad(ulong a, uint b, ulong c) {
  if (__clscope_generation() >= 7) return four_sums_of_differences(a, b, c);
  ushort4 sums = as_ushort4(c);
  _Pragma("unroll") for (int i = 0; i < 4; ++i) sums[i] = amd_sad((uint)(a >> (8 * i)), b, (uint)sums[i]);
  return as_ulong(sums);
}
BUILTIN ulong amd_mqsad(ulong a, uint b, ulong c) { return __builtin_amdgcn_mqsad_pk_u16_u8(a, b, c); }
BUILTIN uint amd_sadw(uint a, uint b, uint c) { return sum_of_half_differences(a, b, c); }
BUILTIN uint amd_sadd(uint a, uint b, uint c) { return max(a, b) - min(a, b) + c; }
BUILTIN uint amd_bfm(uint a, uint b) { return ((1U << a) - 1) << b; }
BUILTIN uint amd_bfe(uint a, uint b, uint c) { return __builtin_amdgcn_ubfe(a, b, c); }
BUILTIN int amd_bfe(int a, uint b, uint c) { return __builtin_amdgcn_sbfe(a, b, c); }

#define OF_THREE(type, least, greatest) \
  BUILTIN type amd_min3(type a, type b, type c) { return least(least(a, b), c); } \
  BUILTIN type amd_max3(type a, type b, type c) { return greatest(greatest(a, b), c); } \
  BUILTIN type amd_median3(type a, type b, type c) { return greatest(least(a, b), least(greatest(a, b), c)); }
OF_THREE(int, min, max)
OF_THREE(uint, min, max)
OF_THREE(float, fmin, fmax)

#define UNPACK(n, index) \
  BUILTIN float##n amd_unpack##index(uint##n a) { return convert_float##n((a >> (8 * index)) & 0xff); }
EACH_SIZE(UNPACK, 0)
EACH_SIZE(UNPACK, 1)
EACH_SIZE(UNPACK, 2)
EACH_SIZE(UNPACK, 3)

#define MASKS(n, type) BUILTIN type##n amd_bfm(type##n a, type##n b) { return (((type##n)1 << a) - 1) << b; }
EACH_VECTOR(MASKS, uint)

#define VECTORS(name, type) EACH_VECTOR(THREE_BY_ELEMENT, name, type, type, type)
VECTORS(amd_bitalign, uint)
VECTORS(amd_bytealign, uint)
VECTORS(amd_lerp, uint)
VECTORS(amd_sad, uint)
VECTORS(amd_sadhi, uint)
VECTORS(amd_msad, uint)
VECTORS(amd_sadw, uint)
VECTORS(amd_sadd, uint)
VECTORS(amd_bfe, uint)
EACH_VECTOR(THREE_BY_ELEMENT, amd_bfe, int, uint, uint)
EACH_VECTOR(THREE_BY_ELEMENT, amd_qsad, ulong, uint, ulong)
EACH_VECTOR(THREE_BY_ELEMENT, amd_mqsad, ulong, uint, ulong)
#define VECTORS_OF_THREE(type) VECTORS(amd_min3, type) VECTORS(amd_max3, type) VECTORS(amd_median3, type)
VECTORS_OF_THREE(int)
VECTORS_OF_THREE(uint)
VECTORS_OF_THREE(float)
