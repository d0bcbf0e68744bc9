// The queues from which the command processor takes launches. Those of one queue run one after
// another. A card without concurrent kernels behaves as if it had one queue.
#pragma once

#include <optional>
#include <vector>

#include "arch/device.h"

namespace clscope::sim::timing {

class HardwareQueues {
 public:
  explicit HardwareQueues(const arch::Device& device)
      : queues_(device.dispatch.concurrent_kernels ? device.dispatch.compute_queues : 1) {}

  std::uint32_t queue_for(std::uint32_t opencl_queue) const {
    return opencl_queue % queues_.size();
  }

  // When the queue can start a launch. That is not known while it has one under way.
  std::optional<std::uint64_t> free_ns(std::uint32_t queue) const {
    return queues_[queue].is_busy ? std::nullopt : std::optional(queues_[queue].free_ns);
  }
  void start_launch(std::uint32_t queue) { queues_[queue].is_busy = true; }
  void end_launch(std::uint32_t queue, std::uint64_t end_ns) { queues_[queue] = {false, end_ns}; }
  void drop_launches() {
    for (Queue& queue : queues_) queue.is_busy = false;
  }

 private:
  struct Queue {
    bool is_busy = false;
    std::uint64_t free_ns = 0;
  };
  std::vector<Queue> queues_;
};

}  // namespace clscope::sim::timing
