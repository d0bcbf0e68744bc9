// A kernel's machine code, prepared for one card. What a wave would do alone is worked out once,
// and each run of ALU instructions becomes a single step, so that the running machine need only
// settle what waves share.
#pragma once

#include <vector>

#include "program/program.h"
#include "results/timing.h"
#include "sim/timing/issue_rules.h"

namespace clscope::sim::timing {

struct TimedInstruction {
  const program::MachineInstruction* machine = nullptr;
  IssueCost cost;
  Tick stall = 0;  // For an earlier result.
  Tick clause_switch = 0;
  std::uint32_t step = 0;  // That it is part of.
};

struct Step {
  enum class Kind : std::uint8_t {
    wait,
    branch,
    // The rest use something that waves share, so a wave must not be ahead of the clock.
    compute,
    vector_memory,
    scalar_memory,
    constants,  // A TeraScale ALU clause locks a line of constants.
    lds,
    leave,  // The end of a block.
  };
  Kind kind = Kind::compute;
  bool joins_previous = false;  // A further access of the same LDS instruction.
  bool compares = false;
  bool is_texture = false;
  program::Exit exit = program::Exit::jump;
  program::WaitCounts wait;
  std::uint32_t length = 0;  // In ticks, like the next three.
  std::uint32_t vector = 0;  // In a TeraScale LDS step, the time that its bundle already has.
  std::uint32_t side = 0;
  std::uint32_t scalar = 0;
  std::uint32_t operand = program::kNone;  // An access, a branch's target, or a constant's offset.
  std::uint32_t memory_index = program::kNone;
  const program::MemoryOperation* memory = nullptr;
  program::BlockId block = program::kNone;
  std::uint32_t instruction = program::kNone;  // That its waits are charged to.
  std::uint32_t line = 0;
};

// What a wave that is held up by the step is said to be doing.
inline Cause cause_of(const Step& step, bool is_contended) {
  switch (step.kind) {
    case Step::Kind::branch: return Cause::branch;
    case Step::Kind::scalar_memory:
    case Step::Kind::constants: return Cause::scalar_memory;
    case Step::Kind::lds: return is_contended ? Cause::bank_conflict : Cause::lds;
    case Step::Kind::leave: return Cause::barrier;
    case Step::Kind::vector_memory:
      if (step.memory->kind == program::AccessKind::atomic) return Cause::atomic;
      return is_contended ? Cause::memory_queue : Cause::memory_latency;
    default:
      if (step.block == program::kNone) return Cause::launch;
      return step.vector == 0 && step.scalar != 0 ? Cause::scalar : Cause::alu;
  }
}

struct TimedBlock {
  std::uint32_t first_step = 0;
  std::uint32_t instructions = 0;
  std::uint32_t flops = 0;  // Of one lane.
};

// It points into the kernel. Every wave begins at step 0, which belongs to no block.
struct TimedKernel {
  TimedKernel(const arch::Device& device, const program::Kernel& kernel);

  static constexpr std::uint32_t kNextBlock = 1;  // A step that only goes on to the next block.

  std::vector<Step> steps;
  std::vector<TimedInstruction> instructions;
  std::vector<TimedBlock> blocks;
  std::uint32_t memory_steps = 0;
};

}  // namespace clscope::sim::timing
