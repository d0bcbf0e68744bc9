// The queues from which the command processor takes launches. Those of one queue run one after
// another: of the launches that are ready when it is free, the first that was submitted. A card
// without concurrent kernels behaves as if it had one queue.
#pragma once

#include <algorithm>
#include <compare>
#include <optional>
#include <set>
#include <vector>

#include "arch/device.h"

namespace clscope::sim::timing {

// When a job next starts or ends. Of two at the same time, the job submitted first comes first.
struct JobChange {
  std::uint64_t time_ns = 0;
  std::uint64_t job = 0;

  auto operator<=>(const JobChange&) const = default;
};

class HardwareQueues {
 public:
  explicit HardwareQueues(const arch::Device& device)
      : queues_(device.dispatch.concurrent_kernels ? device.dispatch.compute_queues : 1) {}

  std::uint32_t queue_for(std::uint32_t opencl_queue) const {
    return opencl_queue % queues_.size();
  }

  void add_launch(std::uint32_t queue, std::uint64_t job, std::uint64_t ready_ns) {
    queues_[queue].not_ready.insert({ready_ns, job});
  }

  // The launch that starts next, among the queues that have none under way. `earliest_ns` must not
  // fall from one call to the next.
  std::optional<JobChange> next_start(std::uint64_t earliest_ns) {
    std::optional<JobChange> next;
    for (Queue& queue : queues_) {
      if (queue.is_busy || !queue.has_waiting()) continue;
      const JobChange start = queue.next_start(std::max(queue.free_ns, earliest_ns));
      next = std::min(start, next.value_or(start));
    }
    return next;
  }

  // Of the launch that next_start() gave.
  void start_launch(std::uint32_t number) {
    Queue& queue = queues_[number];
    queue.is_busy = true;
    if (queue.ready.empty()) {
      queue.not_ready.erase(queue.not_ready.begin());
    } else {
      queue.ready.erase(queue.ready.begin());
    }
  }

  void end_launch(std::uint32_t queue, std::uint64_t end_ns) {
    queues_[queue].is_busy = false;
    queues_[queue].free_ns = end_ns;
  }

  bool has_just_ended_launch(std::uint32_t queue, std::uint64_t now_ns) const {
    return now_ns != 0 && queues_[queue].free_ns == now_ns;
  }

  void drop_launches() {
    for (Queue& queue : queues_) queue = {.free_ns = queue.free_ns};
  }

  // Whether a queue other than `own` has a launch that has not started.
  bool another_waits(std::uint32_t own) const {
    return std::ranges::any_of(
        queues_, [&](const Queue& each) { return &each != &queues_[own] && each.has_waiting(); });
  }
  // Whether no queue other than `own` has any launch.
  bool is_alone(std::uint32_t own) const {
    return !another_waits(own) && std::ranges::none_of(queues_, [&](const Queue& each) {
      return &each != &queues_[own] && each.is_busy;
    });
  }

 private:
  struct Queue {
    bool has_waiting() const { return !ready.empty() || !not_ready.empty(); }

    JobChange next_start(std::uint64_t earliest_ns) {
      while (!not_ready.empty() && not_ready.begin()->time_ns <= earliest_ns)
        ready.insert(not_ready.extract(not_ready.begin()).value().job);
      return ready.empty() ? *not_ready.begin() : JobChange{earliest_ns, *ready.begin()};
    }

    bool is_busy = false;
    std::uint64_t free_ns = 0;
    std::set<std::uint64_t> ready;  // The launches that wait for nothing but the queue.
    std::set<JobChange> not_ready;  // The others, by the time at which they will be ready.
  };
  std::vector<Queue> queues_;
};

}  // namespace clscope::sim::timing
