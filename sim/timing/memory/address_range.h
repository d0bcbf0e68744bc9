// Consecutive device addresses.
#pragma once

#include <cstdint>

namespace clscope::sim::timing {

struct AddressRange {
  std::uint64_t first = 0;
  std::uint64_t bytes = 0;

  bool operator==(const AddressRange&) const = default;
};

// Device addresses that no buffer has, for the arguments and constants of a launch.
inline constexpr AddressRange kConstants{1ULL << 61, 1ULL << 32};
// The same, for the scratch of all waves.
inline constexpr AddressRange kScratch{1ULL << 60, 1ULL << 59};

}  // namespace clscope::sim::timing
