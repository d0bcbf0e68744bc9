// The way into lower/: turns wave code into the steps that the interpreter runs, for one shape of
// launch. It specialises the code (specialise.h), selects a handler for each instruction
// (selection.h), gives each value a slot (slots.h), and then turns phis and the ends of blocks into
// steps.
#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "sim/exec/interpreter/step.h"
#include "sim/exec/lower/slots.h"
#include "sim/exec/lower/specialise.h"

namespace clscope::sim {

// A value that the launch supplies before any wave runs: an argument, or an object's address.
struct LaunchInput {
  Slot slot = 0;
  program::Op op = program::Op::argument;
  std::uint32_t immediate = 0;
};

// A run of one block's tasks that becomes one step of host code.
struct Fragment {
  program::BlockId block = 0;
  std::uint32_t first_task = 0;
  std::uint32_t end_task = 0;
  // It also moves the values of the phis that follow, and saves the branch's condition.
  bool ends_block = false;
};

// The interpreter's form of a fragment, for the lanes that its host code cannot run.
struct Fallback {
  struct Array {
    Slot slot = 0;
    std::uint32_t lane_bytes = 0;
  };
  // Host code jumps here, and leaves no frame on the stack for an exception to cross. At `handover`
  // it leaves the first lane that it has not run, and then the earlier lanes' bits of each mask.
  Handler run = nullptr;
  Slot handover = 0;
  std::uint32_t step = 0;  // The one that it stands in for.
  std::vector<Step> steps;
  // What the fragment writes that differs between lanes.
  std::vector<Array> arrays;
  std::vector<Slot> masks;
};

struct DecodedKernel {
  LaunchShape shape;
  std::vector<Step> steps;
  std::vector<program::BlockId> block_of_step;
  std::deque<MemoryStep> memory_steps;
  std::deque<std::vector<Slot>> slot_lists;
  std::deque<Fallback> fallbacks;  // By fragment.

  // The start of every register file: constants, then the inputs, then what the prologue computes.
  std::vector<std::byte> constants;
  std::vector<LaunchInput> inputs;
  std::vector<Step> prologue;
  std::uint32_t register_bytes = 0;

  bool crosses_lanes = false;   // So a host wave must be exactly one of the card's.
  bool waves_interact = false;  // So the waves of a group cannot run one after another.
  bool has_barrier = false;
};

// A launch's regions are numbered as the kernel's objects are. After them come all of local memory
// and all of private memory, for accesses whose object is not known.
inline std::uint32_t all_local_region(const program::Kernel& kernel) {
  return kernel.objects.size();
}
inline std::uint32_t all_private_region(const program::Kernel& kernel) {
  return kernel.objects.size() + 1;
}

// A kernel before it becomes steps.
struct Lowering {
  Lowering(const program::Kernel& source, const LaunchShape& for_shape, bool shares_patterns);
  Lowering(const Lowering&) = delete;
  Lowering& operator=(const Lowering&) = delete;
  ~Lowering() = default;

  const program::Kernel& kernel;
  LaunchShape shape;
  Loops loops;
  SpecialisedKernel special;
  Selection selection;
  Slots slots;
};

// The region that an access is checked against; kNone if it must be looked up by address.
std::uint32_t region_of(const program::Access& access, const program::Kernel& kernel);

// The fragments stand in the order of the code. Their steps are left without handlers.
std::unique_ptr<DecodedKernel> decode(const Lowering& lowering,
                                      std::span<const Fragment> fragments = {});

}  // namespace clscope::sim
