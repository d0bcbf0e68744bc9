// The cache of address translations (TLB), which stands beside L2. A read of a page that it lacks
// takes longer by a fixed time.
#pragma once

#include "sim/timing/memory/cache.h"

namespace clscope::sim::timing {

class Tlb {
 public:
  explicit Tlb(const arch::Device& device)
      : pages_(device.memory.translation_reach_kib * 1024ULL, kPageBytes, kWays),
        miss_latency_(nanoseconds(device, device.memory.translation_miss_ns)) {}

  // Gives what the translation adds to the read's latency.
  [[gnu::always_inline]] Tick translate(std::uint64_t address) {
    return miss_latency_ == 0 || pages_.touch<false>(address).hit ? 0 : miss_latency_;
  }

 private:
  static constexpr std::uint32_t kPageBytes = 64 * 1024;
  static constexpr std::uint32_t kWays = 8;

  Cache pages_;
  Tick miss_latency_;
};

}  // namespace clscope::sim::timing
