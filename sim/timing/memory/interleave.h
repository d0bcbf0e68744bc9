// Deals addresses out over memory channels or cache slices, `memory.interleave_bytes` at a time.
#pragma once

#include <bit>

#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

class Interleave {
 public:
  struct Target {
    std::uint32_t index;  // Of the channel or slice.
    std::uint64_t round;  // How many chunks of lower addresses that channel or slice has.
  };

  Interleave(const arch::Memory& memory, std::uint32_t count)
      : shift_(std::countr_zero(memory.interleave_bytes)),
        count_(count),
        count_shift_(std::countr_zero(count)),
        is_hashed_(memory.hashed_channels) {}

  [[gnu::always_inline]] Target target_of(std::uint64_t address) const {
    const std::uint64_t chunk = address >> shift_;
    if ((count_ & (count_ - 1)) == 0) {
      const std::uint64_t round = chunk >> count_shift_;
      return {static_cast<std::uint32_t>(chunk + rotation(round)) & (count_ - 1), round};
    }
    const std::uint64_t round = chunk / count_;
    if (is_hashed_ || count_ % 3 != 0)
      return {static_cast<std::uint32_t>((chunk + rotation(round)) % count_), round};
    // Tahiti's scheme. Pairs of chunks go to its quadrants in turn, and each quadrant has three
    // channels. The middle one takes every third pair, and the outer two split the other pairs.
    const std::uint32_t quadrants = count_ / 3;
    const std::uint32_t inside = chunk / 2 / quadrants % 3 == 1 ? 1 : chunk % 2 * 2;
    return {static_cast<std::uint32_t>(chunk / 2 % quadrants * 3 + inside), round};
  }

 private:
  // With a hash, each round starts at another channel, which spreads power-of-two strides.
  std::uint32_t rotation(std::uint64_t round) const { return is_hashed_ ? scramble(round) : 0; }

  unsigned shift_;
  std::uint32_t count_;
  unsigned count_shift_;
  bool is_hashed_;
};

}  // namespace clscope::sim::timing
