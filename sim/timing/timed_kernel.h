// A kernel's machine code, decoded for one card into the ops that waves go through.
//
// Whatever a wave would do alone is worked out here, once: the time that each instruction takes to
// issue, and its stalls for earlier results. Consecutive ALU instructions are fused into one op.
// The running chip then has to settle only what waves share.
#pragma once

#include <span>
#include <vector>

#include "program/program.h"
#include "sim/timing/counts.h"
#include "sim/timing/cu/issue_cost.h"
#include "sim/timing/dependences.h"
#include "sim/timing/relief.h"

namespace clscope::sim::timing {

// What the sequencer does for a wave in one go: a run of ALU instructions, one memory access, one
// wait or branch, the fetch of some code, or the end of a block.
struct TimedOp {
  enum class Kind : std::uint8_t {
    wait,
    index_loop,  // The branch that ends a loop of register indexing.
    branch,
    alu,
    vector_memory,
    scalar_memory,
    constants,  // A TeraScale ALU clause locks one line of constants into the constant cache.
    lds,
    fetch,  // Of the code up to the next such op, in a kernel too large for the instruction cache.
    block_end,
  };

  // Other waves can delay such an op, so its wave may not run far ahead of theirs.
  bool uses_shared_hardware() const { return kind > Kind::branch; }
  // Whether a wave's trace has a TracedAccess for it.
  bool has_addresses() const {
    return kind == Kind::vector_memory || kind == Kind::lds ||
           (kind == Kind::scalar_memory && memory->source == program::AddressSource::accesses);
  }

  Kind kind = Kind::alu;
  bool continues_instruction = false;  // The second address of the previous op's LDS instruction.
  bool is_compare_exchange = false;
  bool is_texture = false;
  bool syncs_all_groups = false;             // Of the end of a block that has a global wave sync.
  program::Exit exit = program::Exit::jump;  // Of a block's end.
  program::WaitCounts wait;
  std::uint32_t length = 0;  // The ticks that it takes a wave that is alone.
  // The ticks for which it occupies each ALU. An LDS op of TeraScale has in `vector_busy` its share
  // of its bundle's time, which the bundle's own op has paid for.
  std::uint32_t vector_busy = 0;
  std::uint32_t transcendental_busy = 0;
  std::uint32_t scalar_busy = 0;
  // By its kind: one of WaveCode::accesses, the block that a branch leads to, the byte offset of
  // a line of constants, one of TimedKernel::fetches, or one of BlockVisit::index_counts. In a
  // trial of batched loads, a wait has the number of loads that must be in flight before it waits
  // for them.
  std::uint32_t operand = program::kNone;
  std::uint32_t loop_start = 0;                 // The op to which an `index_loop` goes back.
  std::uint32_t memory_index = program::kNone;  // Among the ops that have `memory`.
  const program::MemoryOperation* memory = nullptr;
  Relief* relief = nullptr;
  // All of `memory`, or the half that is at one of its two addresses.
  std::span<const program::AccessPart> parts;
  std::uint16_t bytes = 0;
  program::BlockId block = program::kNone;
  std::uint32_t instruction = program::kNone;  // The one that its waits are charged to.
  program::SiteId site = program::SiteId::none;
};

// What a wave that is held up by the op is said to be doing.
inline Cause cause_of(const TimedOp& op, bool is_contended) {
  switch (op.kind) {
    case TimedOp::Kind::fetch: return Cause::instruction_fetch;
    case TimedOp::Kind::index_loop:
    case TimedOp::Kind::branch: return Cause::branch;
    case TimedOp::Kind::scalar_memory:
    case TimedOp::Kind::constants: return Cause::scalar_memory;
    case TimedOp::Kind::lds: return is_contended ? Cause::bank_conflict : Cause::lds;
    case TimedOp::Kind::block_end: return Cause::barrier;
    case TimedOp::Kind::vector_memory:
      if (op.memory->kind == program::AccessKind::atomic) return Cause::atomic;
      return is_contended ? Cause::memory_queue : Cause::memory_latency;
    default:
      if (op.block == program::kNone) return Cause::launch;
      return op.vector_busy == 0 && op.scalar_busy != 0 ? Cause::scalar : Cause::alu;
  }
}

struct TimedInstruction {
  const program::MachineInstruction* machine = nullptr;
  arch::isa::Unit unit = arch::isa::Unit::none;
  IssueCost cost;
  Tick stall = 0;          // For the result of an earlier instruction.
  Tick clause_switch = 0;  // When it opens a TeraScale clause.
  std::uint32_t op = 0;    // That it is part of.
};

struct TimedBlock {
  std::uint32_t first_op = 0;
  std::uint32_t instructions = 0;
  bool has_traced_ops = false;  // Whether any of its ops has addresses, or ends an index loop.
};

// A stretch of code, in bytes from the kernel's first.
struct CodeRange {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
  Tick length = 0;  // What it takes a wave that is alone and never waits.
};

// It points into the kernel, which must outlive it.
struct TimedKernel {
  TimedKernel(const arch::Device& device, const program::Kernel& kernel, std::uint64_t serial = 0);

  // Two ops belong to no block. Every wave begins at the first, which is the time that it takes to
  // start. The second only leads on to the wave's next block.
  static constexpr std::uint32_t kWaveStart = 0;
  static constexpr std::uint32_t kNextBlock = 1;

  std::vector<TimedOp> ops;
  std::vector<TimedInstruction> instructions;
  std::vector<TimedBlock> blocks;  // By the wave code's blocks.
  std::vector<CodeRange> fetches;
  std::vector<std::uint16_t> omitted_bytes;  // By access: those that need no instruction.
  std::uint32_t code_bytes = 0;
  std::uint64_t serial = 0;  // Among the kernels of its card. It gives the code its address.
  std::uint32_t memory_ops = 0;
  Dependences dependences;
};

}  // namespace clscope::sim::timing
