#include "sim/timing/timed_kernel.h"

#include <optional>
#include <set>
#include <span>
#include <utility>

#include "sim/timing/cu/scoreboard.h"

namespace clscope::sim::timing {
namespace {

using arch::isa::Unit;
using program::AddressSource;
using program::Clause;
using program::MachineInstruction;
using program::MemoryOperation;
using Kind = TimedOp::Kind;

// Other waves get their turn at the SIMD only between ops, so fusing stops at these lengths.
constexpr Tick kMostVectorBusy = 256 * kClock;
constexpr Tick kMostLength = 8 * kMostVectorBusy;
// A wave looks for its code in the instruction cache once in about so many bytes.
constexpr std::uint32_t kFetchBytes = 512;

class Decoder {
 public:
  Decoder(const arch::Device& device, const program::Kernel& kernel, TimedKernel& out)
      : device_(device),
        kernel_(kernel),
        out_(out),
        is_vliw_(device.rules().instruction_set.is_vliw) {}

  void run() {
    lay_out_code();
    add(Kind::alu).length = clocks(device_.dispatch.wave_start_clocks);
    add(Kind::block_end);
    for (block_ = 0; block_ < kernel_.code.blocks.size(); ++block_) decode_block();
    spare_transcendental_unit();
    out_.omitted_bytes.resize(kernel_.code.accesses.size());
    for (const program::OmittedPart& omitted : kernel_.machine.omitted)
      out_.omitted_bytes[omitted.part.access] += omitted.part.bytes;
  }

 private:
  void lay_out_code() {
    for (const program::MachineBlock& block : kernel_.machine.blocks) {
      for (const MachineInstruction& each : block.instructions) {
        if (each.position >= offsets_.size()) offsets_.resize(each.position + 1);
        offsets_[each.position] = each.bytes;
      }
    }
    for (std::uint32_t& offset : offsets_)
      out_.code_bytes += std::exchange(offset, out_.code_bytes);
  }

  // Makes the instruction part of the last fetch, or of a new one if it lies elsewhere or that one
  // is long enough. A run of ALU instructions is not cut for the second reason.
  void add_to_fetch(const TimedInstruction& timed, bool starts_block) {
    const std::uint32_t cache_bytes = device_.instruction_cache.size_kib * 1024;
    if (cache_bytes == 0 || out_.code_bytes <= cache_bytes) return;
    const std::uint32_t offset = offsets_[timed.machine->position];
    if (starts_block || offset != out_.fetches.back().end ||
        (offset - out_.fetches.back().first >= kFetchBytes && !can_fuse())) {
      static const MemoryOperation kCode{.source = AddressSource::arguments};
      add_access(Kind::fetch, kCode).operand = out_.fetches.size();
      out_.fetches.push_back({offset});
    }
    out_.fetches.back().end = offset + timed.machine->bytes;
    out_.fetches.back().length += timed.stall + timed.cost.interval;
  }

  // Multiplies and fp64 hold that unit as well as the vector ALU. In an op without a transcendental
  // the vector ALU paces them already, and a second queue would only add waits that are not real.
  void spare_transcendental_unit() {
    std::vector<bool> needs_unit(out_.ops.size());
    for (const TimedInstruction& each : out_.instructions) {
      if (each.cost.transcendental_busy > each.cost.vector_busy) needs_unit[each.op] = true;
    }
    for (TimedInstruction& each : out_.instructions) {
      if (needs_unit[each.op]) continue;
      each.cost.transcendental_busy = 0;
      out_.ops[each.op].transcendental_busy = 0;
    }
  }

  void decode_block() {
    const program::Block& block = kernel_.code.blocks[block_];
    const std::span<const MachineInstruction> code = kernel_.machine.blocks.at(block_).instructions;
    out_.blocks.push_back(
        {static_cast<std::uint32_t>(out_.ops.size()), static_cast<std::uint32_t>(code.size())});
    for (std::size_t i = 0; i < code.size(); ++i) decode(code.subspan(i));
    end_fetch_clause();
    out_.blocks.back().has_traced_ops = std::any_of(
        out_.ops.begin() + out_.blocks.back().first_op, out_.ops.end(),
        [](const TimedOp& op) { return op.has_addresses() || op.kind == Kind::index_loop; });
    TimedOp& end = add(Kind::block_end);
    end.exit = block.exit;
    end.site = block.exit_site;
    end.syncs_all_groups = std::ranges::any_of(
        code, [](const MachineInstruction& each) { return each.memory.is_global_sync; });
    if (code.empty()) end.instruction = program::kNone;
    if (block.exit != program::Exit::jump) scoreboard_.pass(clocks(device_.alu.branch_clocks));
  }

  // Decodes the first of `rest`, which goes on to the end of the block.
  void decode(std::span<const MachineInstruction> rest) {
    const MachineInstruction& instruction = rest.front();
    TimedInstruction timed{&instruction, arch::isa::unit_of(instruction),
                           issue_cost(device_, instruction)};
    if (instruction.opens_clause != Clause::none) {
      end_fetch_clause();
      in_fetch_clause_ = instruction.opens_clause == Clause::fetch;
      if (timed.unit != Unit::none) timed.clause_switch = clocks(device_.alu.clause_switch_clocks);
    }
    if (!is_vliw_) timed.stall = scoreboard_.issue(instruction, timed.cost);
    out_.instructions.push_back(timed);
    if (instruction.index_loop != program::kNone && !loop_start_ && timed.unit != Unit::branch)
      loop_start_ = out_.ops.size();
    add_to_fetch(timed, out_.ops.size() == out_.blocks.back().first_op);
    if (instruction.opens_clause == Clause::alu) lock_constants(rest);

    TimedOp& op = op_for(instruction, timed.unit);
    out_.instructions.back().op = out_.ops.size() - 1;
    op.length += timed.clause_switch + timed.stall + timed.cost.interval;
    op.vector_busy += timed.cost.vector_busy;
    op.transcendental_busy += timed.cost.transcendental_busy;
    op.scalar_busy += timed.cost.scalar_busy;
    if (const std::size_t first = instruction.memory.parts_at_first_address; first != 0) {
      op.parts = op.parts.first(first);
      op.bytes /= 2;
      TimedOp& second = add_access(Kind::lds, instruction.memory, first);
      second.bytes /= 2;
      second.continues_instruction = true;
    }
    add_lds_slots(instruction, timed.cost.vector_busy);
  }

  // A new op for the instruction, or the last op if it can be fused with that.
  TimedOp& op_for(const MachineInstruction& instruction, Unit unit) {
    switch (unit) {
      case Unit::scalar_memory: return add_access(Kind::scalar_memory, instruction.memory);
      case Unit::lds:
      case Unit::gds: return add_access(Kind::lds, instruction.memory);
      case Unit::vector_memory:
      case Unit::texture:
        add_access(Kind::vector_memory, instruction.memory).is_texture = unit == Unit::texture;
        return out_.ops.back();
      case Unit::wait: add(Kind::wait).wait = instruction.wait; return out_.ops.back();
      case Unit::branch:
        if (is_vliw_) break;  // It costs a clause switch, whether or not it is taken.
        if (loop_start_) return end_index_loop(instruction);
        add(Kind::branch).operand = instruction.branch_target;
        return out_.ops.back();
      default: break;
    }
    return can_fuse() ? out_.ops.back() : add(Kind::alu);
  }

  // Whether the last op can take one more ALU instruction.
  bool can_fuse() const {
    const TimedOp& last = out_.ops.back();
    return last.kind == Kind::alu && loop_start_ != out_.ops.size() &&
           last.vector_busy < kMostVectorBusy && last.length < kMostLength;
  }

  TimedOp& end_index_loop(const MachineInstruction& branch) {
    TimedOp& op = add(Kind::index_loop);
    op.operand = branch.index_loop;
    op.loop_start = std::exchange(loop_start_, std::nullopt).value_or(0);
    return op;
  }

  TimedOp& add(Kind kind) {
    TimedOp op{.kind = kind, .block = block_};
    if (!out_.instructions.empty()) {
      op.instruction = out_.instructions.size() - 1;
      op.site = out_.instructions.back().machine->site;
    }
    return out_.ops.emplace_back(op);
  }

  TimedOp& add_access(Kind kind, const MemoryOperation& memory, std::size_t first_part = 0) {
    TimedOp& op = add(kind);
    op.memory = &memory;
    op.memory_index = out_.memory_ops++;
    op.parts = std::span(memory.parts).subspan(first_part);
    op.bytes = memory.bytes;
    if (!op.parts.empty()) {
      op.operand = op.parts.front().access;
      const program::Access& access = kernel_.code.accesses.at(op.operand);
      op.is_compare_exchange = access.kind == program::AccessKind::atomic &&
                               access.atomic == program::AtomicOp::compare_exchange;
      if (access.site != program::SiteId::none) op.site = access.site;
    }
    return op;
  }

  // TeraScale has no wait instruction: whatever follows a fetch clause waits for all of it.
  void end_fetch_clause() {
    if (std::exchange(in_fetch_clause_, false))
      add(Kind::wait).wait = {.vector_loads = 0, .lds = 0};
  }

  // Adds an op for each line of constants that the ALU clause at the front of `rest` reads. The
  // packer lists a bundle's constants among its reads, as scalar registers of 16 bytes.
  void lock_constants(std::span<const MachineInstruction> rest) {
    static const MemoryOperation kConstants{.source = AddressSource::arguments};
    std::set<std::uint32_t> lines;
    for (const MachineInstruction& bundle : rest) {
      if (&bundle != rest.data() && bundle.opens_clause != Clause::none) break;
      for (const program::RegisterRange range : bundle.reads) {
        if (range.file != program::RegisterFile::scalar) continue;
        lines.insert(range.first * 16U & ~(device_.scalar_cache.line_bytes - 1));
      }
    }
    for (const std::uint32_t line : lines) add_access(Kind::constants, kConstants).operand = line;
  }

  // Adds an op for each slot of a TeraScale bundle that accesses the LDS.
  void add_lds_slots(const MachineInstruction& bundle, Tick bundle_busy) {
    const auto uses_lds = [](const program::VliwSlot& slot) {
      return slot.memory.source != AddressSource::none;
    };
    const auto count = std::ranges::count_if(bundle.slots, uses_lds);
    for (const program::VliwSlot& slot : bundle.slots) {
      if (uses_lds(slot)) add_access(Kind::lds, slot.memory).vector_busy = bundle_busy / count;
    }
  }

  const arch::Device& device_;
  const program::Kernel& kernel_;
  TimedKernel& out_;
  bool is_vliw_;
  bool in_fetch_clause_ = false;
  program::BlockId block_ = program::kNone;
  std::vector<std::uint32_t> offsets_;       // Of each instruction, by its position in the listing.
  std::optional<std::uint32_t> loop_start_;  // The first op of an open loop of register indexing.
  Scoreboard scoreboard_;
};

}  // namespace

TimedKernel::TimedKernel(const arch::Device& device, const program::Kernel& kernel,
                         std::uint64_t serial)
    : serial(serial), dependences(kernel) {
  Decoder(device, kernel, *this).run();
}

}  // namespace clscope::sim::timing
