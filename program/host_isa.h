// The host's instruction sets that kernels run with.
#pragma once

#include <cstdint>

namespace clscope::program {

// On x86-64, these are its first, third and fourth levels.
enum class HostIsa : std::uint8_t { portable, avx2, avx512 };

}  // namespace clscope::program
