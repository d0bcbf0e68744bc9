#include "sim/timing/timed_kernel.h"

#include <array>
#include <set>
#include <span>
#include <utility>

namespace clscope::sim::timing {
namespace {

using program::AddressSource;
using program::Clause;
using program::MachineInstruction;
using program::MemoryOperation;
using program::Unit;
using Kind = Step::Kind;

// Other waves get their turn at the SIMD between steps.
constexpr Tick kLongestStep = 256 * kClock;

unsigned flops_of(const program::Instruction& instruction) {
  using program::Op;
  if (instruction.op == Op::fma || instruction.op == Op::fmad) return 2;
  const bool counts = (instruction.op >= Op::fadd && instruction.op <= Op::fdiv) ||
                      (instruction.op >= Op::fmin && instruction.op <= Op::cos);
  return counts ? 1 : 0;
}

// When each register's value is ready, on the clock of a wave that never waits for memory.
class Scoreboard {
 public:
  Tick stall_before(const MachineInstruction& instruction, const IssueCost& cost) {
    Tick start = cost.side != 0 ? std::max(now_, side_free_) : now_;
    for (const program::RegisterRange range : instruction.reads) {
      for (unsigned i = 0; i < range.count; ++i) start = std::max(start, ready(range, i));
    }
    for (const program::RegisterRange range : instruction.writes) {
      for (unsigned i = 0; i < range.count; ++i) ready(range, i) = start + cost.latency;
    }
    if (cost.side != 0) side_free_ = start + cost.side;
    const Tick stall = start - now_;
    now_ = start + cost.interval;
    return stall;
  }
  void pass(Tick time) { now_ += time; }

 private:
  static constexpr unsigned kRegisters = 512;
  Tick& ready(program::RegisterRange range, unsigned i) {
    return ready_[static_cast<unsigned>(range.file)][(range.first + i) % kRegisters];
  }

  std::array<std::array<Tick, kRegisters>, 3> ready_{};
  Tick now_ = 0;
  Tick side_free_ = 0;
};

class Decoder {
 public:
  Decoder(const arch::Device& device, const program::Kernel& kernel, TimedKernel& out)
      : device_(device),
        kernel_(kernel),
        out_(out),
        is_vliw_(device.core == arch::Core::terascale) {}

  void run() {
    add(Kind::compute).length = clocks(device_.dispatch.wave_start_clocks);
    add(Kind::leave);
    for (block_ = 0; block_ < kernel_.code.blocks.size(); ++block_) {
      const program::Block& block = kernel_.code.blocks[block_];
      const std::span<const MachineInstruction> code =
          kernel_.machine.blocks.at(block_).instructions;
      TimedBlock timed{static_cast<std::uint32_t>(out_.steps.size()),
                       static_cast<std::uint32_t>(code.size())};
      for (const program::Instruction& each : block.instructions) timed.flops += flops_of(each);
      out_.blocks.push_back(timed);
      for (std::size_t i = 0; i < code.size(); ++i) decode(code.subspan(i));
      end_fetch_clause();
      Step& leave = add(Kind::leave);
      leave.exit = block.exit;
      leave.line = block.exit_line;
      if (code.empty()) leave.instruction = program::kNone;
      if (block.exit != program::Exit::jump) scoreboard_.pass(clocks(device_.alu.branch_clocks));
    }
  }

 private:
  Step& add(Kind kind) {
    Step step{.kind = kind, .block = block_};
    if (!out_.instructions.empty()) {
      step.instruction = out_.instructions.size() - 1;
      step.line = out_.instructions.back().machine->line;
    }
    return out_.steps.emplace_back(step);
  }

  Step& add_access(Kind kind, const MemoryOperation& memory, std::size_t part = 0) {
    Step& step = add(kind);
    step.memory = &memory;
    step.memory_index = out_.memory_steps++;
    if (memory.source == AddressSource::accesses && part < memory.accesses.size()) {
      step.operand = memory.accesses[part];
      const program::Access& access = kernel_.code.accesses.at(step.operand);
      step.compares = access.kind == program::AccessKind::atomic &&
                      access.atomic == program::AtomicOp::compare_exchange;
      if (access.line != 0) step.line = access.line;
    }
    return step;
  }

  // Whatever follows a fetch clause waits for all of it.
  void end_fetch_clause() {
    if (std::exchange(in_fetch_clause_, false))
      add(Kind::wait).wait = {.vector_loads = 0, .lds = 0};
  }

  // The packer lists a bundle's constants as scalar registers of 16 bytes.
  void lock_constants(std::span<const MachineInstruction> clause) {
    static const MemoryOperation kConstants{.source = AddressSource::arguments};
    std::set<std::uint32_t> lines;
    for (const MachineInstruction& bundle : clause) {
      if (&bundle != clause.data() && bundle.opens_clause != Clause::none) break;
      for (const program::RegisterRange range : bundle.reads) {
        if (range.file != program::RegisterFile::scalar) continue;
        lines.insert(range.first * 16U & ~(device_.scalar_cache.line_bytes - 1));
      }
    }
    for (const std::uint32_t line : lines) add_access(Kind::constants, kConstants).operand = line;
  }

  void add_lds_slots(const MachineInstruction& bundle, Tick busy) {
    const auto uses_lds = [](const program::VliwSlot& slot) {
      return slot.memory.source != AddressSource::none;
    };
    const auto count = std::ranges::count_if(bundle.slots, uses_lds);
    for (const program::VliwSlot& slot : bundle.slots) {
      if (uses_lds(slot)) add_access(Kind::lds, slot.memory).vector = busy / count;
    }
  }

  Step& step_for(const MachineInstruction& instruction) {
    switch (instruction.unit) {
      case Unit::scalar_memory: return add_access(Kind::scalar_memory, instruction.memory);
      case Unit::lds:
      case Unit::gds: return add_access(Kind::lds, instruction.memory);
      case Unit::vector_memory:
      case Unit::texture: {
        Step& step = add_access(Kind::vector_memory, instruction.memory);
        step.is_texture = instruction.unit == Unit::texture;
        return step;
      }
      case Unit::wait: {
        Step& step = add(Kind::wait);
        step.wait = instruction.wait;
        return step;
      }
      case Unit::branch:
        if (is_vliw_) break;
        add(Kind::branch).operand = instruction.branch_target;
        return out_.steps.back();
      default: break;
    }
    Step& last = out_.steps.back();
    const bool is_open =
        last.kind == Kind::compute && last.vector < kLongestStep && last.length < 8 * kLongestStep;
    return is_open ? last : add(Kind::compute);
  }

  void decode(std::span<const MachineInstruction> rest) {
    const MachineInstruction& instruction = rest.front();
    TimedInstruction timed{&instruction, issue_cost(device_, instruction)};
    if (instruction.opens_clause != Clause::none) {
      end_fetch_clause();
      in_fetch_clause_ = instruction.opens_clause == Clause::fetch;
      if (instruction.unit != Unit::other)
        timed.clause_switch = clocks(device_.alu.clause_switch_clocks);
    }
    if (!is_vliw_) timed.stall = scoreboard_.stall_before(instruction, timed.cost);
    out_.instructions.push_back(timed);
    if (instruction.opens_clause == Clause::alu) lock_constants(rest);

    Step& step = step_for(instruction);
    out_.instructions.back().step = out_.steps.size() - 1;
    step.length += timed.clause_switch + timed.stall + timed.cost.interval;
    step.vector += timed.cost.vector;
    step.side += timed.cost.side;
    step.scalar += timed.cost.scalar;
    if (step.kind == Kind::lds) {
      for (std::size_t part = 1; part < instruction.memory.accesses.size(); ++part) {
        add_access(Kind::lds, instruction.memory, part).joins_previous = true;
      }
    }
    add_lds_slots(instruction, timed.cost.vector);
  }

  const arch::Device& device_;
  const program::Kernel& kernel_;
  TimedKernel& out_;
  bool is_vliw_;
  bool in_fetch_clause_ = false;
  program::BlockId block_ = program::kNone;
  Scoreboard scoreboard_;
};

}  // namespace

TimedKernel::TimedKernel(const arch::Device& device, const program::Kernel& kernel) {
  Decoder(device, kernel, *this).run();
}

}  // namespace clscope::sim::timing
