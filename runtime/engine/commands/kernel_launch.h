// A launch from the moment that it is enqueued until it has finished.
#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>

#include "arch/occupancy.h"
#include "runtime/engine/compiler/executable.h"
#include "runtime/engine/ref.h"
#include "sim/exec/faults/kernel_error.h"
#include "sim/exec/launch/child_launches.h"

namespace clscope::results {
struct VerifiedHomes;
}

namespace clscope::runtime {

struct KernelLaunch {
  const program::Kernel& kernel() const { return executable->program().kernels[launch.kernel]; }
  // Of the sources that its program was linked from, the one that defines the kernel.
  const program::SourceUnit& unit() const {
    return executable->request.units.at(kernel().code.sites[kernel().site].frame.unit);
  }

  Ref<Executable> executable;
  sim::Launch launch;        // The host's launch, and afterwards each of its children in turn.
  std::uint64_t number = 0;  // Among its kernel's launches, from 1. It is set when it starts.
  // False in fast mode, and for a launch that --time-only leaves out. It is set when it starts.
  bool is_timed = true;
  arch::GroupNeeds needs;
  arch::Occupancy occupancy;

  // For kernels that enqueue kernels.
  bool has_default_queue = false;
  std::unique_ptr<sim::ChildLaunches> children;

  std::vector<sim::KernelError> found_by_check;
  std::shared_ptr<const results::VerifiedHomes> verified_homes;  // Null if it was not verified.
  bool is_first_of_its_size = false;  // The recorder keeps the details of such launches only.

  // For the watchdog.
  std::chrono::steady_clock::duration real_time{};  // Spent on simulating it so far.
  std::filesystem::file_time_type enqueued = std::filesystem::file_time_type::clock::now();
  std::atomic<bool> stop = false;
  bool was_interrupted = false;  // It was stopped by Ctrl-C, and not by the time limit.
};

}  // namespace clscope::runtime
