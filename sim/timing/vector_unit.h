// The vector ALU of one SIMD. It prefers the wave that has been ready for longest, so a wave that
// is running goes on until it has to wait. Serving each step in turn would herd waves together, and
// they would all wait for memory at once.
#pragma once

#include <vector>

#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

// A wave's place at the unit.
struct Turn {
  Tick since = 0;  // When it became ready.
  Tick used = 0;   // Since then.
  Tick end = 0;    // Of its current work. Waves that go before it move this on.
};

class VectorUnit {
 public:
  // Sets `turn.end`, and gives whether other waves have work here.
  bool take(Tick now, Tick work, Turn& turn) {
    if (turn.used == 0 || turn.used >= kLongestTurn) turn = {now};
    turn.used += work;
    while (first_ < queue_.size() && queue_[first_].end <= now) ++first_;
    if (first_ == queue_.size() || first_ >= kMostServed) {
      queue_.erase(queue_.begin(), queue_.begin() + first_);
      first_ = 0;
    }
    std::size_t at = queue_.size();
    queue_.emplace_back();
    for (; at > first_ && queue_[at - 1].since > turn.since; --at) {
      Work& later = queue_[at] = queue_[at - 1];
      if (later.turn->end == later.end) later.turn->end += work;
      later.end += work;
    }
    turn.end = (at == first_ ? now : queue_[at - 1].end) + work;
    queue_[at] = {turn.since, turn.end, &turn};
    return queue_.size() - first_ > 1;
  }

  void clear() {
    queue_.clear();
    first_ = 0;
  }

 private:
  static constexpr Tick kLongestTurn = 512 * kClock;
  static constexpr std::size_t kMostServed = 16;

  struct Work {
    Tick since = 0;
    Tick end = 0;
    Turn* turn = nullptr;
  };
  std::vector<Work> queue_;
  std::size_t first_ = 0;  // Those before it have been served.
};

}  // namespace clscope::sim::timing
