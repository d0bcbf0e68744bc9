// The loads of a compute unit that wait for an MSHR. While all its MSHRs are in use no load issues,
// and when one comes free the oldest wave goes first. Old waves thus use their lines again before
// young ones push those out of the cache.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "sim/timing/cu/wave.h"
#include "sim/timing/memory/mshrs.h"

namespace clscope::sim::timing {

class MshrQueue {
 public:
  explicit MshrQueue(const Mshrs& mshrs) : mshrs_(mshrs) {}

  bool can_pass(const Wave& wave) const {
    return called_ == nullptr && mshrs_.next_free() <= wave.time;
  }
  // The wave is due again when it has been called.
  void join(Wave& wave, EventQueue& events) {
    waiting_.push_back(&wave);
    std::ranges::push_heap(waiting_, std::greater{}, &Wave::start_order);
    if (called_ == nullptr) call_next(events);
  }

  // A wave that has been called issues its load, and then has the next one called.
  bool has_called(const Wave& wave) const { return called_ == &wave; }
  void call_next(EventQueue& events) {
    called_ = nullptr;
    if (waiting_.empty()) return;
    std::ranges::pop_heap(waiting_, std::greater{}, &Wave::start_order);
    called_ = waiting_.back();
    waiting_.pop_back();
    events.push(*called_, std::max(called_->time, mshrs_.next_free()));
  }

  void clear() {
    called_ = nullptr;
    waiting_.clear();
  }

 private:
  const Mshrs& mshrs_;
  Wave* called_ = nullptr;
  std::vector<Wave*> waiting_;  // A heap, with the oldest on top.
};

}  // namespace clscope::sim::timing
