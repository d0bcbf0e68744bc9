// Consecutive device addresses.
#pragma once

#include <cstdint>

namespace clscope::sim::timing {

struct AddressRange {
  std::uint64_t first = 0;
  std::uint64_t bytes = 0;
};

}  // namespace clscope::sim::timing
