// Simulated time, and the simplest piece of hardware: one that serves requests in turn.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "arch/device.h"

namespace clscope::sim::timing {

// Time is counted in whole ticks, 256 to a clock of the card. Whole numbers keep cycles exact,
// while a memory channel can still be busy for a fraction of a clock.
using Tick = std::uint64_t;
inline constexpr Tick kClock = 256;

inline Tick clocks(double count) { return std::llround(count * kClock); }
inline Tick nanoseconds(const arch::Device& device, double ns) {
  return clocks(ns * device.running_mhz() / 1000);
}

// A length of time is far below 2^63, and the host converts signed numbers in one instruction.
inline float to_float(Tick length) { return static_cast<std::int64_t>(length); }
inline Tick to_ticks(auto length) { return static_cast<std::int64_t>(length); }

// A server as in queueing theory: it does one thing at a time, first come, first served.
struct Server {
  Tick free = 0;  // When it has done all that it was given.

  // Queues work that takes `service`, and gives the time at which that work is done.
  Tick take(Tick now, Tick service) { return free = std::max(free, now) + service; }
};

// A hash: every bit of `value` affects every bit of the result.
constexpr std::uint32_t scramble(std::uint64_t value) {
  value *= 0x9e3779b97f4a7c15;
  return (value ^ value >> 29) * 0xbf58476d1ce4e5b9 >> 32;
}

}  // namespace clscope::sim::timing
