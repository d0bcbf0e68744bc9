// cl_amd_media_ops and cl_amd_media_ops2.
#include "library.h"

static uint byte_of(ulong word, int index) { return (word >> (8 * index)) & 0xff; }

static uint sum_of_differences(uint a, uint b, bool skip_zeros) {
  uint sum = 0;
  for (int i = 0; i < 4; ++i) {
    if (!skip_zeros || byte_of(b, i) != 0) sum += abs_diff(byte_of(a, i), byte_of(b, i));
  }
  return sum;
}

static ulong four_sums(ulong a, uint b, ulong c, bool skip_zeros) {
  ulong fields = 0;
  for (int i = 0; i < 4; ++i) {
    const ushort sum = (c >> (16 * i)) + sum_of_differences(a >> (8 * i), b, skip_zeros);
    fields |= (ulong)sum << (16 * i);
  }
  return fields;
}

BUILTIN uint amd_pack(float4 a) { return as_uint(convert_uchar4_sat(a)); }
BUILTIN uint amd_bitalign(uint a, uint b, uint c) { return __builtin_elementwise_fshr(a, b, c); }
BUILTIN uint amd_bytealign(uint a, uint b, uint c) { return amd_bitalign(a, b, c * 8); }
BUILTIN uint amd_lerp(uint a, uint b, uint c) {
  const uint differing = a ^ b;
  return (a & b) + ((differing >> 1) & 0x7f7f7f7f) + (differing & c & 0x01010101);
}
BUILTIN uint amd_sad(uint a, uint b, uint c) { return c + sum_of_differences(a, b, false); }
BUILTIN uint amd_sadhi(uint a, uint b, uint c) { return c + (sum_of_differences(a, b, false) << 16); }
BUILTIN uint amd_sad4(uint4 a, uint4 b, uint c) {
  return amd_sad(a.w, b.w, amd_sad(a.z, b.z, amd_sad(a.y, b.y, amd_sad(a.x, b.x, c))));
}
BUILTIN uint amd_msad(uint a, uint b, uint c) { return c + sum_of_differences(a, b, true); }
BUILTIN ulong amd_qsad(ulong a, uint b, ulong c) { return four_sums(a, b, c, false); }
BUILTIN ulong amd_mqsad(ulong a, uint b, ulong c) { return four_sums(a, b, c, true); }
BUILTIN uint amd_sadw(uint a, uint b, uint c) {
  return c + abs_diff(a & 0xffff, b & 0xffff) + abs_diff(a >> 16, b >> 16);
}
BUILTIN uint amd_sadd(uint a, uint b, uint c) { return c + abs_diff(a, b); }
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
