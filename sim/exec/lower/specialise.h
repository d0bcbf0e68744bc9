// Rewrites a kernel for one shape of launch, so that as little as possible is computed lane by
// lane.
#pragma once

#include <array>
#include <compare>
#include <vector>

#include "program/program.h"
#include "sim/exec/lower/divergence.h"

namespace clscope::sim {

// What a specialised kernel takes as known.
struct LaunchShape {
  std::array<std::uint32_t, 3> group_size{};
  bool has_even_groups = true;  // The group size divides the global size.
  bool has_offset = false;      // A global offset.
  bool is_packed = false;       // A wave holds several groups, each a short line along x.
  auto operator<=>(const LaunchShape&) const = default;
};

// An address is base + extend(index + inner) * scale + constant. Only the index varies.
struct AddressForm {
  program::ValueId index = program::kNone;  // kNone when the whole address is uniform.
  bool is_signed = true;
  std::int64_t scale = 1;
  std::uint64_t constant = 0;
};

// A load, store or atomic has the operands base, inner and index (0 if none), and then its data.
inline constexpr unsigned kAddressOperands = 3;

struct SpecialisedKernel {
  program::WaveCode code;  // With the kernel's own blocks and accesses.
  Divergence divergence;
  std::vector<AddressForm> addresses;  // By access.
};

SpecialisedKernel specialise(const program::Kernel& kernel, const Loops& loops,
                             const LaunchShape& shape);

}  // namespace clscope::sim
