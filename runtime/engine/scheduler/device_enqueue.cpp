#include "runtime/engine/scheduler/device_enqueue.h"

namespace clscope::runtime {

void open_device_queue(KernelLaunch& work, const Device& device) {
  if (!work.kernel().enqueues_kernels) return;
  work.children = std::make_unique<sim::ChildLaunches>(work.launch, work.has_default_queue,
                                                       device.target.max_local_bytes);
}

std::optional<Status> move_to_next_child(KernelLaunch& work, const sim::FinishedJob& job) {
  sim::ChildLaunches& children = *work.children;
  children.finished(job.start_ns, job.end_ns, job.execution.completed && !work.stop);
  const sim::Launch* child = children.next();
  if (child == nullptr) return children.succeeded() ? Status::complete : Status::failed;
  work.launch = *child;
  return std::nullopt;
}

}  // namespace clscope::runtime
