// The loads of a compute unit that wait for an MSHR. While all its MSHRs are in use no load issues,
// and when one comes free, and the load/store unit is about to be, the oldest wave goes first. Old
// waves thus use their lines again before young ones push those out of the cache.
#pragma once

#include <algorithm>
#include <vector>

#include "sim/timing/cu/wave.h"
#include "sim/timing/memory/mshrs.h"

namespace clscope::sim::timing {

class MshrQueue {
 public:
  MshrQueue(const Mshrs& mshrs, const Server& pipeline) : mshrs_(mshrs), pipeline_(pipeline) {}

  bool can_pass(const Wave& wave) const {
    return called_ == nullptr && mshrs_.next_free() <= wave.time;
  }
  // The wave is due again when it has been called.
  void join(Wave& wave, EventQueue& events) {
    // It is mostly the oldest, which has just had its turn.
    waiting_.emplace_back();
    auto place = waiting_.end() - 1;
    for (; place != waiting_.begin() && place[-1].start_order < wave.start_order; --place)
      *place = place[-1];
    *place = {wave.start_order, &wave};
    if (called_ == nullptr) call_next(events);
  }

  // A wave that has been called issues its load, and then has the next one called.
  bool has_called(const Wave& wave) const { return called_ == &wave; }
  // An older wave may have joined since the call, and then takes the turn.
  bool gives_way(Wave& called, EventQueue& events) {
    if (waiting_.empty() || waiting_.back().start_order > called.start_order) return false;
    called_ = nullptr;
    join(called, events);
    return true;
  }
  void call_next(EventQueue& events) {
    called_ = nullptr;
    if (waiting_.empty()) return;
    called_ = waiting_.back().wave;
    waiting_.pop_back();
    const Tick has_room = pipeline_.free - std::min(pipeline_.free, kPipelineSlack);
    events.push(*called_, std::max({called_->time, mshrs_.next_free(), has_room}));
  }

  void clear() {
    called_ = nullptr;
    waiting_.clear();
  }

 private:
  static constexpr Tick kPipelineSlack = 16 * kClock;  // The work that may wait in front of it.

  struct Waiting {
    std::uint64_t start_order = 0;
    Wave* wave = nullptr;
  };

  const Mshrs& mshrs_;
  const Server& pipeline_;
  Wave* called_ = nullptr;
  std::vector<Waiting> waiting_;  // The oldest is last.
};

}  // namespace clscope::sim::timing
