// Simulated time, and the simplest piece of hardware: one that serves requests in turn.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "arch/device.h"

namespace clscope::sim::timing {

// Whole ticks keep cycles exact, while a channel can still take a fraction of a clock.
using Tick = std::uint64_t;
inline constexpr Tick kClock = 256;

inline Tick clocks(double count) { return std::llround(count * kClock); }
inline Tick nanoseconds(const arch::Device& device, double ns) {
  return clocks(ns * device.clock_mhz / 1000);
}

struct Server {
  Tick free = 0;

  // Gives the time at which the request has been served.
  Tick take(Tick now, Tick service) { return free = std::max(free, now) + service; }
};

// Spreads the bits of `value` over the result.
constexpr std::uint32_t scramble(std::uint64_t value) {
  value *= 0x9e3779b97f4a7c15;
  return (value ^ value >> 29) * 0xbf58476d1ce4e5b9 >> 32;
}

}  // namespace clscope::sim::timing
