// What each atomic operation computes.
#pragma once

#include <cstdint>

#include "program/wave_code.h"

namespace clscope::sim {

// What 4 or 8 bytes of memory hold afterwards. Only a compare-and-swap uses `replacement`.
std::uint64_t atomic_result(program::AtomicOp op, unsigned bytes, std::uint64_t old,
                            std::uint64_t value, std::uint64_t replacement);

}  // namespace clscope::sim
