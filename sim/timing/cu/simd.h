// One SIMD: the ALUs that its resident waves share. The transcendental unit and the scalar ALU
// serve waves in the order in which they ask.
#pragma once

#include "sim/timing/cu/vector_alu.h"

namespace clscope::sim::timing {

struct ComputeUnit;

struct alignas(64) Simd {
  VectorAlu vector_alu;
  Server transcendental_unit;    // Unused where the vector ALU does transcendentals itself.
  Server* scalar_alu = nullptr;  // One of its compute unit's, which other SIMDs may share.
  ComputeUnit* cu = nullptr;
  std::uint32_t number = 0;  // In its GroupProcessor.
  std::uint32_t waves = 0;   // That are resident.
};

}  // namespace clscope::sim::timing
