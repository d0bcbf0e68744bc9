// The vector ALU of one SIMD, and its arbiter. The arbiter prefers the wave that has been ready for
// longest, so a wave that is running goes on until it has to wait, or has had 512 clocks. Serving
// the waves in rotation would keep them in step, and they would all wait for memory at once.
#pragma once

#include <memory>

#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

// One wave's standing with the arbiter.
struct AluClaim {
  Tick ready_since = 0;  // Its priority: earlier goes first.
  Tick used = 0;         // The ALU time that it has had at this priority.
  // The end of its latest work. While that is in the queue, it is less the ALU's `delay_`.
  Tick end = 0;
  bool is_queued = false;

  // After a wait, the wave starts again at the back of the queue.
  void give_up_priority() { used = 0; }
};

class VectorAlu {
 public:
  // Queues a wave's work. Gives whether other waves have work here too.
  [[gnu::always_inline]] bool take(Tick now, Tick work, AluClaim& claim) {
    if (claim.used == 0 || claim.used >= kLongestRun) claim = {now};
    claim.used += work;
    for (; first_ != end_ && at(first_).end + delay_ <= now; ++first_) {
      if (AluClaim& done = *at(first_).claim; is_latest_of_its_wave(at(first_))) {
        done.end += delay_;
        done.is_queued = false;
      }
    }
    if (end_ - first_ == capacity_) [[unlikely]]
      grow();
    const bool is_shared = first_ != end_;
    const Tick ready_since = claim.ready_since;
    const std::uint32_t place = is_shared ? make_room(ready_since, work) : end_++;
    const Tick end = (place == first_ ? now - delay_ : at(place - 1).end) + work;
    at(place) = {ready_since, end, &claim};
    claim.end = end;
    claim.is_queued = true;
    return is_shared;
  }

  // Of the wave's latest work. Waves that are put before it make this later.
  Tick end_of(const AluClaim& claim) const { return claim.end + (claim.is_queued ? delay_ : 0); }

  void clear() { first_ = end_; }

 private:
  static constexpr Tick kLongestRun = 512 * kClock;

  struct Work {
    Tick ready_since = 0;
    Tick end = 0;  // Less `delay_`.
    AluClaim* claim = nullptr;
  };

  Work& at(std::uint32_t place) { return ring_[place & (capacity_ - 1)]; }
  static bool is_latest_of_its_wave(const Work& work) {
    return work.claim->is_queued && work.claim->end == work.end;
  }
  void move(std::uint32_t from, std::uint32_t to, Tick later_by) {
    const Work work = at(from);
    if (is_latest_of_its_wave(work)) work.claim->end += later_by;
    at(to) = {work.ready_since, work.end + later_by, work.claim};
  }

  // Gives the place for work of this priority in a queue that is not empty, and makes the work
  // behind that end later by its length. Where that is most of the queue, all is delayed and the
  // rest is brought forward again.
  [[gnu::always_inline]] std::uint32_t make_room(Tick ready_since, Tick length) {
    if (at(first_ + (end_ - first_) / 2).ready_since > ready_since) {
      delay_ += length;
      std::uint32_t place = --first_;
      for (; at(place + 1).ready_since <= ready_since; ++place) move(place + 1, place, -length);
      return place;
    }
    std::uint32_t place = end_++;
    for (; place != first_ && at(place - 1).ready_since > ready_since; --place)
      move(place - 1, place, length);
    return place;
  }

  [[gnu::noinline]] void grow() {
    const std::uint32_t capacity = std::max(2 * capacity_, 8U);
    auto larger = std::make_unique<Work[]>(capacity);
    for (std::uint32_t place = first_; place != end_; ++place)
      larger[place & (capacity - 1)] = at(place);
    ring_ = std::move(larger);
    capacity_ = capacity;
  }

  std::unique_ptr<Work[]> ring_;  // In the order of service, from `first_` to `end_`.
  std::uint32_t capacity_ = 0;    // A power of two.
  std::uint32_t first_ = 0;
  std::uint32_t end_ = 0;
  Tick delay_ = 0;
};

}  // namespace clscope::sim::timing
