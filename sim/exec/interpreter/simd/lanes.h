// Vectors of lanes, in Clang's vector types. CLSCOPE_ISA names the instruction set being compiled.
#pragma once

#include "sim/exec/interpreter/handlers.h"

#define CLSCOPE_INLINE __attribute__((always_inline)) inline
#define CLSCOPE_NEXT [[clang::musttail]] return step[1].run(step + 1, registers, wave, active)

namespace clscope::sim::CLSCOPE_ISA {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

template <class T, unsigned N>
using Vector = T __attribute__((ext_vector_type(N)));
template <class V>
inline constexpr unsigned kCount = __builtin_vectorelements(V);
template <class V>
using Element = __remove_cvref(decltype(V{}[0]));
// As many lanes as V has, of another type.
template <class T, class V>
using Like = Vector<T, kCount<V>>;

// Lanes handled at a time.
inline constexpr unsigned kChunk = 16;

template <class T>
CLSCOPE_INLINE T read(const void* from) {
  T value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
CLSCOPE_INLINE void write(void* to, T value) {
  __builtin_memcpy(to, &value, sizeof value);
}

template <class T, class V>
CLSCOPE_INLINE Like<T, V> convert(V value) {
  return __builtin_convertvector(value, Like<T, V>);
}

template <class T, class V>
CLSCOPE_INLINE Like<T, V> as(V value) {
  return __builtin_bit_cast(Like<T, V>, value);
}

template <class V>
CLSCOPE_INLINE V splat(Element<V> value) {
  return value;
}

template <class V>
CLSCOPE_INLINE V least(V a, V b) {
  return a < b ? a : b;
}

template <class V>
CLSCOPE_INLINE V greatest(V a, V b) {
  return a > b ? a : b;
}

template <class V>
CLSCOPE_INLINE bool any(V bits) {
  return __builtin_reduce_or(bits) != 0;
}

// A comparison's result as one bit for each lane.
template <class V>
CLSCOPE_INLINE Mask to_mask(V truth) {
  static_assert(kCount<V> == kChunk);
  return __builtin_bit_cast(u16, __builtin_convertvector(truth, Vector<bool, kChunk>));
}

// `yes` in the lanes whose bit is set, of the chunk that starts at lane `first`.
template <class V>
CLSCOPE_INLINE V blend(Mask mask, unsigned first, V yes, V no) {
#ifdef __AVX512F__
  return __builtin_bit_cast(Vector<bool, kChunk>, static_cast<u16>(mask >> first)) ? yes : no;
#else
  // Shifts each lane's bit into the sign, which is all that a blend instruction reads.
  constexpr Vector<u32, kChunk> kLane = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  if constexpr (sizeof(Element<V>) == 4) {
    return as<i32>(splat<Like<u32, V>>(mask >> (first & 32)) << (31 - (first & 31) - kLane)) < 0
               ? yes
               : no;
  } else {
    return as<i64>(splat<Like<u64, V>>(mask) << convert<u64>(63 - first - kLane)) < 0 ? yes : no;
  }
#endif
}

// Code built without AVX is slow while the upper halves of the vector registers are in use.
CLSCOPE_INLINE void leave_vector_code() {
#ifdef __AVX__
  __builtin_ia32_vzeroupper();
#endif
}

// An operand that is an array, or one value for all lanes.
template <class T, bool Varying>
class Operand {
 public:
  CLSCOPE_INLINE explicit Operand(const std::byte* slot) : slot_(slot) {
    if constexpr (!Varying) value_ = read<T>(slot);
  }
  template <unsigned N = kChunk>
  CLSCOPE_INLINE Vector<T, N> at(unsigned lane) const {
    if constexpr (Varying) return read<Vector<T, N>>(slot_ + lane * sizeof(T));
    return value_;
  }

 private:
  const std::byte* slot_;
  T value_{};
};

template <unsigned Bytes>
CLSCOPE_INLINE void copy(std::byte* to, const std::byte* from) {
#pragma unroll
  for (unsigned at = 0; at < Bytes; at += 64) write(to + at, read<Vector<u32, 16>>(from + at));
}

Handler arithmetic(program::Op op, program::Type type, program::Width source, unsigned varying);
Handler across_lanes(program::Op op, program::Type type, unsigned varying);
Handler memory(const program::Access& access, bool is_uniform);
Handler pattern(bool is_wide);
void access_image(const Step* step, std::byte* registers, Wave* wave, Mask active);
void write_texel(const TexelLayout& layout, const u32* channels, std::byte* to);

}  // namespace clscope::sim::CLSCOPE_ISA
