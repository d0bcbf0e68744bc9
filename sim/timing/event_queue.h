// The simulation's agenda. Events come out in the order of their clocks, and those of one clock in
// the order in which they were added.
//
// It is a timing wheel: a ring with a list for each of the next 8192 clocks, so that adding and
// taking an event cost the same however many wait. Later events wait in a heap until the ring
// reaches them.
#pragma once

#include <array>
#include <bit>
#include <queue>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

// The base of whatever can be scheduled. It can be in the queue only once at a time.
struct Event {
  Event* next_event = nullptr;
};

class EventQueue {
 public:
  // The clock of the event that was taken last.
  Tick now() const { return clock_ * kClock; }

  // An event in the past happens now.
  [[gnu::always_inline]] void push(Event& event, Tick time) {
    const std::uint64_t clock = std::max(time / kClock, clock_);
    if (clock - clock_ < kBuckets) {
      add_to_wheel(event, clock);
    } else {
      add_to_overflow(event, clock);
    }
  }

  // Takes the next event, and moves the clock to it. Null when none comes by `until`.
  [[gnu::always_inline]] Event* pop(Tick until) {
    const std::uint64_t ahead = occupied_[clock_ % kBuckets / 64] >> clock_ % 64;
    if (ahead != 0 && overflow_.empty() && clock_ + 64 <= until / kClock) [[likely]] {
      clock_ += std::countr_zero(ahead);
    } else if ((ahead & 1) == 0 && !advance_clock(until / kClock)) {
      return nullptr;
    }
    const std::uint64_t at = clock_ % kBuckets;
    Event* event = buckets_[at].first;
    buckets_[at].first = event->next_event;
    // A branch on this would be mispredicted half of the time.
    const bool is_empty = __builtin_unpredictable(event->next_event == nullptr);
    buckets_[at].end = is_empty ? &buckets_[at].first : buckets_[at].end;
    occupied_[at / 64] &= ~(std::uint64_t{is_empty} << at % 64);
    --on_wheel_;
    return event;
  }

  // The event that is likely to be taken next, if that is soon.
  const Event* peek() const {
    const std::uint64_t ahead = occupied_[clock_ % kBuckets / 64] >> clock_ % 64;
    return ahead != 0 ? buckets_[clock_ % kBuckets + std::countr_zero(ahead)].first : nullptr;
  }

  // Forgets all events, and sets the clock.
  void restart(Tick time) {
    for (std::uint64_t word = 0; word < occupied_.size(); ++word) {
      for (std::uint64_t left = occupied_[word]; left != 0; left &= left - 1) {
        Bucket& bucket = buckets_[word * 64 + std::countr_zero(left)];
        bucket.first = nullptr;
        bucket.end = &bucket.first;
      }
    }
    occupied_.fill(0);
    overflow_ = {};
    on_wheel_ = 0;
    clock_ = time / kClock;
  }

 private:
  static constexpr std::uint64_t kBuckets = 8192;

  struct Bucket {
    Event* first = nullptr;
    Event** end = &first;  // The link that the next event goes into.
  };
  // Its clock, its number in the order of arrival, and the event.
  using LateEvent = std::tuple<std::uint64_t, std::uint64_t, Event*>;

  void add_to_wheel(Event& event, std::uint64_t clock) {
    const std::uint64_t at = clock % kBuckets;
    Bucket& bucket = buckets_[at];
    event.next_event = nullptr;
    *std::exchange(bucket.end, &event.next_event) = &event;
    occupied_[at / 64] |= 1ULL << at % 64;
    ++on_wheel_;
  }

  [[gnu::noinline]] void add_to_overflow(Event& event, std::uint64_t clock) {
    overflow_.emplace(clock, ++arrivals_, &event);
  }

  // Moves on to the next clock that has an event. Gives false, and stays, if that is after
  // `last_clock`.
  [[gnu::noinline]] bool advance_clock(std::uint64_t last_clock) {
    if (on_wheel_ == 0 && overflow_.empty()) return false;
    std::uint64_t clock = on_wheel_ == 0 ? std::get<0>(overflow_.top()) : clock_;
    while (on_wheel_ != 0) {
      const std::uint64_t ahead = occupied_[clock % kBuckets / 64] >> clock % 64;
      clock += ahead != 0 ? std::countr_zero(ahead) : 64 - clock % 64;
      if (ahead != 0) break;
    }
    if (clock > last_clock) return false;
    clock_ = clock;
    while (!overflow_.empty() && std::get<0>(overflow_.top()) - clock_ < kBuckets) {
      add_to_wheel(*std::get<2>(overflow_.top()), std::get<0>(overflow_.top()));
      overflow_.pop();
    }
    return true;
  }

  std::uint64_t clock_ = 0;
  std::uint64_t on_wheel_ = 0;
  std::uint64_t arrivals_ = 0;
  std::vector<Bucket> buckets_{kBuckets};
  std::array<std::uint64_t, kBuckets / 64> occupied_{};  // A bit for each bucket with an event.
  std::priority_queue<LateEvent, std::vector<LateEvent>, std::greater<>> overflow_;
};

}  // namespace clscope::sim::timing
