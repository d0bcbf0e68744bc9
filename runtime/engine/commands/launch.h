// Makes the command that launches a kernel: checks the launch against the card's limits, binds its
// arguments, and works out how many of its work-groups a compute unit holds.
#pragma once

#include "runtime/engine/commands/launch_arguments.h"
#include "runtime/engine/settings.h"

namespace clscope::runtime {

// Only the first `dimensions` of each size count.
struct NdRange {
  std::uint32_t dimensions = 1;  // From 1 to 3.
  Size3 global{1, 1, 1};
  std::optional<Size3> group;  // Without one, the engine chooses.
  Size3 offset{};
};

struct LaunchRequest {
  Ref<Executable> executable;  // Built for the device that the launch is for.
  std::uint32_t kernel = 0;    // The index among the executable's kernels.
  NdRange range;
  const KernelArguments& arguments;
  const SvmAllocations* svm = nullptr;  // The shared virtual memory that it may reach, if any.
  bool has_default_queue = false;       // The device has a queue for kernels to enqueue to.
};

// Throws EngineError.
Command launch_command(const Device& device, const LaunchRequest& request, const Settings& settings,
                       const HostInterface& host);

// Works out the launch's `needs` and `occupancy`. Throws EngineError if the card cannot hold it.
void fit_to_device(KernelLaunch& work, const Device& device, const Settings& settings,
                   const HostInterface& host);

}  // namespace clscope::runtime
