// The miss status holding registers (MSHRs) of a compute unit's first cache. Each read that goes
// beyond that cache holds one until its data is back, so their number limits the reads in flight.
// They are used in rotation.
#pragma once

#include <vector>

#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

class Mshrs {
 public:
  explicit Mshrs(std::uint32_t count) : free_at_(count) {}

  // When the next miss can have one.
  Tick next_free() const { return free_at_[next_]; }

  // Takes the next one. The result says when it is free, and the caller sets it to when it will be
  // free again.
  Tick& allocate() {
    Tick& free_at = free_at_[next_];
    if (++next_ == free_at_.size()) next_ = 0;
    return free_at;
  }

 private:
  std::vector<Tick> free_at_;
  std::size_t next_ = 0;
};

}  // namespace clscope::sim::timing
