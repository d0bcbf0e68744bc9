// Keeps each kernel's TimedKernel for as long as its program lives, so that it is decoded only
// once.
#pragma once

#include <map>
#include <memory>

#include "sim/exec/launch/launch.h"
#include "sim/timing/timed_kernel.h"

namespace clscope::sim::timing {

class KernelCache {
 public:
  struct Entry {
    std::weak_ptr<LoadedProgram> program;
    std::shared_ptr<const TimedKernel> code;
  };

  explicit KernelCache(const arch::Device& device) : device_(device) {}

  const Entry& kernel_of(const Launch& launch) {
    const std::pair key(launch.program.get(), launch.kernel);
    const auto found = entries_.find(key);
    if (found != entries_.end() && !found->second.program.expired()) return found->second;
    std::erase_if(entries_, [](const auto& entry) { return entry.second.program.expired(); });
    const program::Kernel& kernel = launch.program->program().kernels.at(launch.kernel);
    return entries_[key] = {launch.program,
                            std::make_shared<TimedKernel>(device_, kernel, ++last_serial_)};
  }

 private:
  const arch::Device& device_;
  std::map<std::pair<const LoadedProgram*, std::uint32_t>, Entry> entries_;
  std::uint64_t last_serial_ = 0;
};

}  // namespace clscope::sim::timing
