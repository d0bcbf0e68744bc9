// Device-side enqueue: kernels that launch kernels. The children run one at a time once their
// parent has ended, all under the parent's command, which finishes with the last of them.
#pragma once

#include "runtime/engine/scheduler/event.h"

namespace clscope::runtime {

// Gives the launch a queue for its children, if its kernel can enqueue any. Call it before it runs.
void open_device_queue(KernelLaunch& work, const Device& device);

// `job` is the parent or the child that has just finished. This makes `work.launch` the next child
// or, if none is left, gives the final status of the whole command.
std::optional<Status> move_to_next_child(KernelLaunch& work, const sim::FinishedJob& job);

}  // namespace clscope::runtime
