// The LDS's two output queues, OQA and OQB, while the scheduler fills bundles. Each is first in,
// first out, and in one bundle takes one value and gives one.
#pragma once

#include <algorithm>
#include <array>
#include <deque>

#include "frontend/vliw/code.h"

namespace clscope::frontend::vliw {

class OutputQueues {
 public:
  void start_bundle() {
    for (Queue& queue : queues_) queue.has_taken = queue.has_given = false;
  }

  // False for a move that pops a value which is not yet at the front of its queue.
  bool allow(const Operation& operation) const {
    return std::ranges::none_of(queues_, [&](const Queue& queue) {
      const auto place = place_in(queue, operation);
      return place != queue.values.end() && (queue.has_given || place != queue.values.begin());
    });
  }

  void pop_for(const Operation& operation) {
    for (Queue& queue : queues_) {
      if (place_in(queue, operation) == queue.values.end()) continue;
      queue.values.pop_front();
      queue.has_given = true;
    }
  }

  // Returns the queue's name. Two reads in one bundle act as one LDS_READ2_RET, so the second has
  // OQB.
  std::string_view push(VregId value) {
    Queue& queue = queues_[queues_[0].has_taken ? 1 : 0];
    queue.values.push_back(value);
    queue.has_taken = true;
    return &queue == queues_.data() ? "OQA" : "OQB";
  }

 private:
  struct Queue {
    std::deque<VregId> values;
    bool has_taken = false;  // These two are for the bundle that is being filled.
    bool has_given = false;
  };

  static std::deque<VregId>::const_iterator place_in(const Queue& queue,
                                                     const Operation& operation) {
    if (operation.operands.empty() || !operation.operands[0].is_vreg()) return queue.values.end();
    return std::ranges::find(queue.values, operation.operands[0].value);
  }

  std::array<Queue, 2> queues_;
};

}  // namespace clscope::frontend::vliw
