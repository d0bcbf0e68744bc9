// The way into lower/: turns wave code into the steps that the interpreter runs, for one shape of
// launch. It specialises the code (specialise.h), selects a handler for each instruction
// (selection.h), gives each value a slot (slots.h), and then turns phis and the ends of blocks into
// steps.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "sim/exec/interpreter/step.h"
#include "sim/exec/lower/specialise.h"

namespace clscope::sim {

// A value that the launch supplies before any wave runs: an argument, or an object's address.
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

// A launch's regions are numbered as the kernel's objects are. After them come all of local memory
// and all of private memory, for accesses whose object is not known.
inline std::uint32_t all_local_region(const program::Kernel& kernel) {
  return kernel.objects.size();
}
inline std::uint32_t all_private_region(const program::Kernel& kernel) {
  return kernel.objects.size() + 1;
}

std::shared_ptr<const DecodedKernel> decode(const program::Kernel& kernel,
                                            const LaunchShape& shape);

}  // namespace clscope::sim
