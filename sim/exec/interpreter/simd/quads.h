// Moves four words for each of eight lanes, between memory and a vector for each word.
#pragma once

#include "sim/exec/interpreter/simd/lanes.h"

namespace clscope::sim::CLSCOPE_ISA {

using Row = Vector<u32, 8>;
using Quad = Vector<u32, 4>;

// Within each half, turns four rows of four words into four columns. It is its own inverse.
CLSCOPE_INLINE void transpose(Row (&rows)[4]) {
  const Row low01 = __builtin_shufflevector(rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13);
  const Row high01 = __builtin_shufflevector(rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15);
  const Row low23 = __builtin_shufflevector(rows[2], rows[3], 0, 8, 1, 9, 4, 12, 5, 13);
  const Row high23 = __builtin_shufflevector(rows[2], rows[3], 2, 10, 3, 11, 6, 14, 7, 15);
  rows[0] = __builtin_shufflevector(low01, low23, 0, 1, 8, 9, 4, 5, 12, 13);
  rows[1] = __builtin_shufflevector(low01, low23, 2, 3, 10, 11, 6, 7, 14, 15);
  rows[2] = __builtin_shufflevector(high01, high23, 0, 1, 8, 9, 4, 5, 12, 13);
  rows[3] = __builtin_shufflevector(high01, high23, 2, 3, 10, 11, 6, 7, 14, 15);
}

// `at` gives the address of a lane, from 0 to 7.
template <class At>
CLSCOPE_INLINE void read_quads(Row (&words)[4], At at) {
#pragma unroll
  for (unsigned row = 0; row < 4; ++row) {
    words[row] = __builtin_shufflevector(read<Quad>(at(row)), read<Quad>(at(row + 4)), 0, 1, 2, 3,
                                         4, 5, 6, 7);
  }
  transpose(words);
}

template <class At>
CLSCOPE_INLINE void write_quads(Row (&words)[4], At at) {
  transpose(words);
#pragma unroll
  for (unsigned row = 0; row < 8; ++row)
    write<Quad>(at(row), row < 4 ? words[row].lo : words[row - 4].hi);
}

}  // namespace clscope::sim::CLSCOPE_ISA
