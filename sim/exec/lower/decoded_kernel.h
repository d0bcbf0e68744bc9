// A kernel as steps that the host runs, for one shape of launch.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "sim/exec/interpreter/step.h"
#include "sim/exec/lower/specialise.h"

namespace clscope::sim {

// A fixed value that comes from the launch: an argument, or an object's address.
struct LaunchInput {
  Slot slot = 0;
  program::Op op = program::Op::argument;
  std::uint32_t immediate = 0;
};

struct DecodedKernel {
  std::vector<Step> steps;
  std::vector<program::BlockId> block_of_step;
  std::deque<MemoryStep> memory_steps;
  std::deque<std::vector<Slot>> slot_lists;

  // The start of every register file: constants, then the inputs, then what the prologue computes.
  std::vector<std::byte> constants;
  std::vector<LaunchInput> inputs;
  std::vector<Step> prologue;
  std::uint32_t register_bytes = 0;

  bool crosses_lanes = false;   // So a host wave must be exactly one of the card's.
  bool waves_interact = false;  // So the waves of a group cannot run one after another.
};

// Regions are numbered as the kernel's objects are, followed by these two.
inline std::uint32_t all_local_region(const program::Kernel& kernel) {
  return kernel.objects.size();
}
inline std::uint32_t all_private_region(const program::Kernel& kernel) {
  return kernel.objects.size() + 1;
}

std::shared_ptr<const DecodedKernel> decode(const program::Kernel& kernel,
                                            const LaunchShape& shape);

}  // namespace clscope::sim
