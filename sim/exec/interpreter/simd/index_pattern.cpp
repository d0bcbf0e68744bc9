// The handlers that work out how an index differs from lane to lane.
#include "sim/exec/interpreter/simd/lanes.h"

namespace clscope::sim::CLSCOPE_ISA {
namespace {

using Deltas = Vector<i32, kChunk>;
using Words = Vector<u32, kChunk>;
constexpr Words kLane = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
constexpr unsigned kChunks = kLanes / kChunk;
constexpr i32 kLargestStride = 1 << 24;

// The deltas are from the first active lane. Those of inactive lanes become 0, unless all 64 are
// linear.
CLSCOPE_INLINE void describe(IndexPattern& pattern, Words (&deltas)[kChunks], Mask active) {
  const u32 stride = deltas[0][1] - deltas[0][0];
  const Words line = kLane * stride + deltas[0][0];
  Words off_line = 0;
#pragma unroll
  for (unsigned chunk = 0; chunk < kChunks; ++chunk)
    off_line |= deltas[chunk] ^ (line + chunk * kChunk * stride);
  pattern.stride = stride;
  if (!any(off_line) && stride + kLargestStride < 2U * kLargestStride) {
#pragma unroll
    for (unsigned chunk = 0; chunk < kChunks; ++chunk)
      write(pattern.delta + chunk * kChunk, deltas[chunk]);
    const i32 first = deltas[0][0];
    const i32 last = first + (kLanes - 1) * stride;
    pattern.lowest = first < last ? first : last;
    pattern.highest = first < last ? last : first;
    pattern.low_bits = stride;
    pattern.shape = IndexPattern::Shape::linear;
    return;
  }

  const Words row = (kLane & 7) * stride;
  Words off_rows = 0;
  Words bits = 0;
  Deltas lowest = 0;
  Deltas highest = 0;
#pragma unroll
  for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
    Words delta = deltas[chunk];
    if (active != kAllLanes) delta = blend(active, chunk * kChunk, delta, Words(0));
    write(pattern.delta + chunk * kChunk, delta);
    off_rows |= (delta - __builtin_shufflevector(delta, delta, 0, 0, 0, 0, 0, 0, 0, 0, 8, 8, 8, 8,
                                                 8, 8, 8, 8)) ^
                row;
    bits |= delta;
    lowest = least(lowest, Deltas(delta));
    highest = greatest(highest, Deltas(delta));
  }
  pattern.lowest = __builtin_reduce_min(lowest);
  pattern.highest = __builtin_reduce_max(highest);
  pattern.low_bits = __builtin_reduce_or(bits);
  const bool is_narrow = static_cast<i64>(pattern.highest) - pattern.lowest < kSignBias;
  pattern.shape =
      !any(off_rows) && is_narrow ? IndexPattern::Shape::rows : IndexPattern::Shape::scattered;
}

void pattern_32(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  auto& pattern = *reinterpret_cast<IndexPattern*>(registers + step->result);
  const Operand<u32, true> index(registers + step->a);
  const auto reference = read<u32>(registers + step->a + 4 * __builtin_ctzll(active));
  Words deltas[kChunks];
#pragma unroll
  for (unsigned chunk = 0; chunk < kChunks; ++chunk)
    deltas[chunk] = index.at(chunk * kChunk) - reference;
  pattern.reference = reference;
  pattern.reference_wide = 0;
  describe(pattern, deltas, active);
  CLSCOPE_NEXT;
}

void pattern_64(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  auto& pattern = *reinterpret_cast<IndexPattern*>(registers + step->result);
  const Operand<u64, true> index(registers + step->a);
  const auto reference = read<u64>(registers + step->a + 8 * __builtin_ctzll(active));
  Words deltas[kChunks];
  Words excess = 0;
#pragma unroll
  for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
    const Vector<u64, kChunk> biased = index.at(chunk * kChunk) - (reference - kSignBias);
    deltas[chunk] = convert<u32>(biased) - kSignBias;
    const Words top = convert<u32>(biased >> 32);
    excess |= active == kAllLanes ? top : blend(active, chunk * kChunk, top, Words(0));
  }
  pattern.reference = 0;
  pattern.reference_wide = reference;
  if (any(excess)) {
    copy<8 * kLanes>(reinterpret_cast<std::byte*>(pattern.wide), registers + step->a);
    pattern.shape = IndexPattern::Shape::far_apart;
  } else {
    describe(pattern, deltas, active);
  }
  CLSCOPE_NEXT;
}

}  // namespace

Handler pattern(bool is_wide) { return is_wide ? pattern_64 : pattern_32; }

}  // namespace clscope::sim::CLSCOPE_ISA
