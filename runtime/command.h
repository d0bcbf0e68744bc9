// The work behind an event: bytes to move, a launch to run, or nothing but waiting.
#pragma once

#include <functional>
#include <optional>

#include "runtime/executable.h"
#include "runtime/memory.h"
#include "sim/timing/machine.h"

namespace clscope::runtime {

struct Use {
  Ref<Storage> storage;
  bool reads = false;  // Or leaves a part as it was, so the device needs the contents first.
  bool writes = false;
};

struct KernelLaunch {
  Ref<Executable> executable;
  sim::Launch launch;
  arch::GroupNeeds needs;
  arch::Occupancy occupancy;
  bool is_first_of_its_size = false;
  std::atomic<bool> stop = false;

  const program::Kernel& kernel() const { return executable->program().kernels[launch.kernel]; }
};

// Null for an argument that is neither a buffer nor an image.
inline const sim::BufferBinding* memory_of(const sim::Argument& argument) {
  const auto* image = std::get_if<sim::ImageBinding>(&argument);
  return image != nullptr ? &image->memory : std::get_if<sim::BufferBinding>(&argument);
}

struct Command {
  void use(const Ref<Memory>& memory, bool reads, bool writes) {
    held.push_back(memory);
    uses.push_back({memory->storage, reads, writes});
  }

  std::vector<Ref<Memory>> held;
  std::vector<Use> uses;
  std::function<void()> action;  // Runs when the command starts, without the driver's lock.
  std::optional<sim::Transfer> transfer;
  std::unique_ptr<KernelLaunch> launch;
};

}  // namespace clscope::runtime
