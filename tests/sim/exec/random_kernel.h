// Seeded random kernels for comparing two ways of running them. They do not need defined results:
// they race within a group, leave their buffers' bounds and misalign their pointers. But no group
// touches what another writes, and no NaN's own bits are stored.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace clscope::tests {

// Each group has this many words of `out` and `twin` to itself.
inline constexpr std::uint32_t kWindowWords = 4096;

struct RandomKernel {
  // Of `kernel void kSEED(global uint* out, global uint* twin, global const uint* in, int n)`.
  std::string source;
  std::array<std::uint32_t, 3> group_size{};
  std::array<std::uint64_t, 3> global_size{};
  std::array<std::uint64_t, 3> global_offset{};
  bool twin_is_out = false;
};

// It stands once before the kernels of a program.
std::string random_kernel_prelude();
// Given `statements`, only its sizes are random. They have the variables of random_kernel.cpp.
RandomKernel random_kernel(unsigned seed, const std::string& statements = "$G $G $G $G");

}  // namespace clscope::tests
