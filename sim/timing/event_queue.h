// Orders events by their clock, and those of one clock by their arrival. Near events go on a wheel
// with a list for each clock, so that adding and taking one costs the same however many wait.
#pragma once

#include <array>
#include <bit>
#include <queue>
#include <tuple>
#include <vector>

#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

struct Event {
  Event* next_event = nullptr;
};

class EventQueue {
 public:
  Tick now() const { return clock_ * kClock; }

  // An event in the past happens now.
  void push(Event& event, Tick time) {
    const std::uint64_t clock = std::max(time / kClock, clock_);
    if (clock - clock_ < kSpokes) {
      link(event, clock);
    } else {
      far_.emplace(clock, ++arrivals_, &event);
    }
  }

  // Null when no event comes by `until`.
  Event* pop(Tick until) {
    if (spokes_[clock_ % kSpokes].first == nullptr && !turn(until / kClock)) return nullptr;
    const std::uint64_t at = clock_ % kSpokes;
    Event* event = spokes_[at].first;
    spokes_[at].first = event->next_event;
    __builtin_prefetch(event->next_event);
    if (event->next_event == nullptr) used_[at / 64] &= ~(1ULL << at % 64);
    --near_;
    return event;
  }

  // Forgets all events, and sets the clock.
  void restart(Tick time) {
    for (std::uint64_t word = 0; word < used_.size(); ++word) {
      if (used_[word] != 0) std::fill_n(&spokes_[word * 64], 64, Spoke{});
    }
    used_.fill(0);
    far_ = {};
    near_ = 0;
    clock_ = time / kClock;
  }

 private:
  static constexpr std::uint64_t kSpokes = 8192;

  struct Spoke {
    Event* first = nullptr;
    Event* last = nullptr;
  };
  using FarEvent = std::tuple<std::uint64_t, std::uint64_t, Event*>;  // Clock, arrival.

  void link(Event& event, std::uint64_t clock) {
    const std::uint64_t at = clock % kSpokes;
    Spoke& spoke = spokes_[at];
    event.next_event = nullptr;
    (spoke.first == nullptr ? spoke.first : spoke.last->next_event) = &event;
    spoke.last = &event;
    used_[at / 64] |= 1ULL << at % 64;
    ++near_;
  }

  bool turn(std::uint64_t last_clock) {
    if (near_ == 0 && far_.empty()) return false;
    std::uint64_t clock = near_ == 0 ? std::get<0>(far_.top()) : clock_;
    while (near_ != 0) {
      const std::uint64_t ahead = used_[clock % kSpokes / 64] >> clock % 64;
      clock += ahead != 0 ? std::countr_zero(ahead) : 64 - clock % 64;
      if (ahead != 0) break;
    }
    if (clock > last_clock) return false;
    clock_ = clock;
    for (; !far_.empty() && std::get<0>(far_.top()) - clock_ < kSpokes; far_.pop()) {
      link(*std::get<2>(far_.top()), std::get<0>(far_.top()));
    }
    return true;
  }

  std::uint64_t clock_ = 0;
  std::uint64_t near_ = 0;
  std::uint64_t arrivals_ = 0;
  std::vector<Spoke> spokes_{kSpokes};
  std::array<std::uint64_t, kSpokes / 64> used_{};
  std::priority_queue<FarEvent, std::vector<FarEvent>, std::greater<>> far_;
};

}  // namespace clscope::sim::timing
