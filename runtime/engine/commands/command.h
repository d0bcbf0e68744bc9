// The work behind an event: bytes to move, a launch to run, or nothing but waiting.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>

#include "runtime/engine/compiler/executable.h"
#include "runtime/opencl/memory/memory.h"
#include "sim/exec/launch/child_launches.h"
#include "sim/timing/machine.h"

namespace clscope::runtime {

struct Use {
  Ref<Storage> storage;
  bool reads = false;  // Or leaves a part as it was, so the device needs the contents first.
  bool writes = false;
  Device* device = nullptr;  // Where it is used, if not on the command's own device.
};

struct KernelLaunch {
  Ref<Executable> executable;
  sim::Launch launch;
  arch::GroupNeeds needs;
  arch::Occupancy occupancy;
  bool is_first_of_its_size = false;
  bool has_default_queue = false;
  // Once the kernel has ended, `launch` is each of these in turn.
  std::unique_ptr<sim::ChildLaunches> children;
  std::vector<sim::KernelError> found_by_check;
  std::chrono::steady_clock::duration real_time{};
  std::filesystem::file_time_type enqueued = std::filesystem::file_time_type::clock::now();
  std::atomic<bool> stop = false;
  bool was_interrupted = false;  // Rather than stopped at the time limit.

  // Works out `needs` and `occupancy`, and refuses a launch that the card cannot hold.
  void fit_to(const Device& device);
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
    uses.push_back({memory->storage, reads, writes, memory->peer()});
  }

  std::vector<Ref<Memory>> held;
  std::vector<Use> uses;
  std::function<void()> action;  // Runs when the command starts, without the driver's lock.
  std::function<void()> on_end;  // The host's own code, which runs as a callback does.
  std::function<void(const Ref<Event>&)> on_enqueue;  // Adds dependences of its own.
  bool is_watched = false;   // The host can see it run without asking the driver.
  Device* device = nullptr;  // The one that carries it out, if not the queue's.
  std::optional<sim::Transfer> transfer;
  std::unique_ptr<KernelLaunch> launch;
};

}  // namespace clscope::runtime
