// The vector ALU of one SIMD, and its arbiter. The arbiter prefers the wave that has been ready for
// longest, so a wave that is running goes on until it has to wait, or has had 512 clocks. Serving
// the waves in rotation would keep them in step, and they would all wait for memory at once.
#pragma once

#include <vector>

#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

// One wave's standing with the arbiter.
struct AluClaim {
  Tick ready_since = 0;  // Its priority: earlier goes first.
  Tick used = 0;         // The ALU time that it has had at this priority.
  Tick end = 0;          // Of its latest work. Waves that are put before it make this later.

  // After a wait, the wave starts again at the back of the queue.
  void give_up_priority() { used = 0; }
};

class VectorAlu {
 public:
  // Queues a wave's work, and sets `claim.end`. Gives whether other waves have work here too.
  bool take(Tick now, Tick work, AluClaim& claim) {
    if (claim.used == 0 || claim.used >= kLongestRun) claim = {now};
    claim.used += work;
    while (first_ < queue_.size() && queue_[first_].end <= now) ++first_;
    if (first_ == queue_.size() || first_ >= kMostFinishedKept) {
      queue_.erase(queue_.begin(), queue_.begin() + first_);
      first_ = 0;
    }
    // Insertion by priority. The work that is passed ends later by this work's length.
    std::size_t at = queue_.size();
    queue_.emplace_back();
    for (; at > first_ && queue_[at - 1].ready_since > claim.ready_since; --at) {
      Work& passed = queue_[at] = queue_[at - 1];
      if (passed.claim->end == passed.end) passed.claim->end += work;
      passed.end += work;
    }
    claim.end = (at == first_ ? now : queue_[at - 1].end) + work;
    queue_[at] = {claim.ready_since, claim.end, &claim};
    return queue_.size() - first_ > 1;
  }

  void clear() {
    queue_.clear();
    first_ = 0;
  }

 private:
  static constexpr Tick kLongestRun = 512 * kClock;
  static constexpr std::size_t kMostFinishedKept = 16;  // They are erased in batches.

  struct Work {
    Tick ready_since = 0;
    Tick end = 0;
    AluClaim* claim = nullptr;
  };
  std::vector<Work> queue_;  // In the order of service.
  std::size_t first_ = 0;    // The work before this has finished.
};

}  // namespace clscope::sim::timing
