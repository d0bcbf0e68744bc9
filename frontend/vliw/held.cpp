// Times here are those of LiveSegment: the nth ScheduledInstruction reads at 2n and writes at 2n
// + 1. The listing also has the control-flow instructions that end blocks, so its positions differ.
#include "frontend/vliw/held.h"

#include <algorithm>
#include <bit>

namespace clscope::frontend::vliw {
namespace {

using program::BlockId;
using program::Storage;
using program::ValueId;

constexpr LiveSegment kAlways{0, kNone};

LiveSegment overlap(LiveSegment a, LiveSegment b) {
  return {std::max(a.first, b.first), std::min(a.last, b.last)};
}

// When a virtual register, or a spill slot, is written or read in ways that live ranges do not
// show.
struct History {
  SmallVector<std::pair<BlockId, std::uint32_t>, 1> writes;
  SmallVector<std::pair<std::uint32_t, std::uint32_t>, 1> forwardings;  // The time and the slot.
  bool is_reload = false;

  std::uint32_t write_in(BlockId block) const {
    const auto found = std::ranges::find(writes, block, [](auto write) { return write.first; });
    return found != writes.end() ? found->second : kNone;
  }
};

class HeldFinder {
 public:
  HeldFinder(const program::WaveCode& wave, const LoweredKernel& lowered,
             const AllocatedKernel& allocated)
      : wave_(wave),
        lowered_(lowered),
        kernel_(allocated),
        vregs_(allocated.code.vregs.size()),
        defined_in_(lowered.code.vregs.size()),
        loop_ends_(wave.blocks.size(), wave.blocks.size() - 1) {
    for (BlockId id = 0; id < wave.blocks.size(); ++id) scan_block(id);
    starts_.push_back(2 * positions_.size());
  }

  std::vector<program::HeldPiece> run() {
    for (BlockId id = 0; id < wave_.blocks.size(); ++id) {
      for (const program::Phi& phi : wave_.blocks[id].phis) add_value(phi.result, id);
      for (const program::Instruction& each : wave_.blocks[id].instructions) {
        for (unsigned i = 0; i < each.result_count; ++i) add_value(each.result + i, id);
      }
    }
    return std::move(held_);
  }

 private:
  // The positions of the instructions before which a ScheduledInstruction's two times are seen.
  struct Positions {
    std::uint32_t reading;
    std::uint32_t written;  // The exit that follows it in its block, or else the same.
  };

  void scan_block(BlockId id) {
    for (const BlockId before : kernel_.code.blocks[id].predecessors) {
      if (before >= id) std::fill(&loop_ends_[id], &loop_ends_[before] + 1, before);
    }
    for (const Operation& operation : lowered_.code.blocks[id].operations) {
      for (const VregId result : operation.results) defined_in_[result] = id;
    }
    const std::vector<ScheduledInstruction>& issues = kernel_.schedule[id];
    const std::vector<program::MachineInstruction>& listed =
        kernel_.machine.blocks[id].instructions;
    starts_.push_back(2 * positions_.size());
    if (issues.empty() && !listed.empty()) bare_exits_.emplace_back(listed[0].position, id);
    for (std::size_t index = 0; index < issues.size(); ++index) {
      for (const PlacedOperation& placed : issues[index].operations)
        scan_operation(placed, id, 2 * positions_.size());
      const std::uint32_t position = listed[index].position;
      positions_.push_back(
          {position, index + 1 == issues.size() ? listed.back().position : position});
    }
  }

  void scan_operation(const PlacedOperation& placed, BlockId block, std::uint32_t time) {
    const Operation& operation = *placed.operation;
    const bool is_spill = operation.memory.source == program::AddressSource::spill;
    if (is_spill && operation.results.empty())
      slots_[operation.memory.offset].writes.emplace_back(block, time + 1);
    for (const VregId result : operation.results) {
      vregs_[result].writes.emplace_back(block, time + 1);
      vregs_[result].is_reload = is_spill;
    }
    for (unsigned i = 0; i < operation.operands.size(); ++i) {
      if (placed.forwarded_from[i] == kNotForwarded) continue;
      auto& forwardings = vregs_[operation.operands[i].value].forwardings;
      if (forwardings.empty() || forwardings.back().first != time)
        forwardings.emplace_back(time, placed.forwarded_from[i]);
    }
  }

  // Several values may share a virtual register, as a sum's low half does with the sum. Each has it
  // only from its own block to the end of its own loop.
  void add_value(ValueId value, BlockId block) {
    const std::optional<DwordPair>& halves = lowered_.values[value];
    const std::uint32_t end = starts_[loop_ends_[block] + 1];
    if (!halves || starts_[block] == end) return;
    const LiveSegment scope{starts_[block], end - 1};
    add_half({value, 0}, halves->low, block, scope);
    if (wave_.values[value].width == program::Width::b64)
      add_half({value, 32}, halves->high, block, scope);
  }

  void add_half(program::Piece piece, Operand operand, BlockId block, LiveSegment scope) {
    if (operand.is_literal() || operand.is_modified()) return;
    if (operand.is_constant()) {
      piece.location = {Storage::argument, 4 * (operand.value & 0xffff),
                        static_cast<std::uint8_t>(operand.value >> 16)};
      return add_stretch(piece, scope, nullptr);
    }
    const VregId id = operand.value;
    if (const auto spill = kernel_.spills.find(id); spill != kernel_.spills.end())
      return add_spilled(piece, id, spill->second, scope);
    const VregId phi = kernel_.coalesced[id];
    if (phi == id) return add_vreg(piece, id, overlap(scope, own_time(id, vregs_[id])));
    // It was computed straight into a phi's register. It stays there to the end of its block, and
    // for the lanes that leave the loop there.
    const BlockId home = defined_in_[id];
    const bool closes_loop = kernel_.code.vregs[phi].phi_block <= home;
    if (block != home && !closes_loop) return;
    add_vreg(piece, phi,
             overlap(scope,
                     {vregs_[phi].write_in(home), block == home ? starts_[home + 1] - 1 : kNone}));
  }

  // A loop's phi has its register, or its slot, until the next trip's value is written there.
  LiveSegment own_time(VregId id, const History& history) const {
    const VirtualRegister& vreg = kernel_.code.vregs[id];
    if (vreg.kind != VirtualRegister::Kind::phi) return kAlways;
    const bool is_overwritten =
        !history.writes.empty() && history.writes.back().first >= vreg.phi_block;
    return {starts_[vreg.phi_block], is_overwritten ? history.writes.back().second - 1 : kNone};
  }

  // No other value shares its slot.
  void add_spilled(program::Piece piece, VregId id, const Spill& spill, LiveSegment scope) {
    const bool is_phi = kernel_.code.vregs[id].kind == VirtualRegister::Kind::phi;
    const History& slot = slots_[spill.offset];
    for (const VregId replacement : spill.replacements) {
      if (!is_phi || vregs_[replacement].is_reload) add_vreg(piece, replacement, scope);
    }
    if (slot.writes.empty()) return;
    piece.location = {Storage::scratch, spill.offset};
    const LiveSegment stored =
        is_phi ? own_time(id, slot) : LiveSegment{slot.writes[0].second, kNone};
    add_stretch(piece, overlap(scope, stored), nullptr);
  }

  void add_vreg(program::Piece piece, VregId id, LiveSegment scope) {
    for (const auto& [time, slot] : vregs_[id].forwardings) {
      piece.location = {Storage::forwarded, slot};
      add_stretch(piece, overlap(scope, {time, time}), nullptr);
    }
    const RegisterAssignment& storage = kernel_.allocation.vregs[id];
    piece.location = {
        storage.kind == RegisterAssignment::Kind::general ? Storage::vector : Storage::temporary,
        kChannels * storage.number + std::countr_zero(kernel_.code.vregs[id].channels)};
    for (const LiveSegment segment : storage.segments)
      add_stretch(piece, overlap(scope, segment), &storage);
  }

  // A block that has only an exit takes no time, so live ranges say nothing of it. What is live in
  // it is what is live where it leads.
  bool is_live_in_bare(BlockId block, const RegisterAssignment& storage) const {
    for (unsigned hops = 0; kernel_.schedule[block].empty(); block = wave_.blocks[block].next) {
      if (wave_.blocks[block].exit == program::Exit::finish || ++hops > wave_.blocks.size())
        return false;
    }
    const auto segment =
        std::ranges::lower_bound(storage.segments, starts_[block], {}, &LiveSegment::last);
    return segment != storage.segments.end() && segment->first <= starts_[block];
  }

  // `storage` is null for a place that nothing else ever takes.
  void add_stretch(const program::Piece& piece, LiveSegment time,
                   const RegisterAssignment* storage) {
    if (time.first > time.last) return;
    std::uint32_t from = positions_[time.first / 2].reading + time.first % 2;
    const Positions& last = positions_[time.last / 2];
    const std::uint32_t to = time.last % 2 == 0 ? last.reading : last.written;
    auto bare = std::ranges::lower_bound(bare_exits_, std::pair{from, BlockId{0}});
    for (; storage != nullptr && bare != bare_exits_.end() && bare->first <= to; ++bare) {
      if (is_live_in_bare(bare->second, *storage)) continue;
      if (from < bare->first) held_.push_back({piece, from, bare->first - 1});
      from = bare->first + 1;
    }
    if (from <= to) held_.push_back({piece, from, to});
  }

  const program::WaveCode& wave_;
  const LoweredKernel& lowered_;
  const AllocatedKernel& kernel_;
  std::vector<History> vregs_;
  std::map<std::uint32_t, History> slots_;  // By offset in scratch.
  std::vector<BlockId> defined_in_;         // By virtual register, before coalescing.
  // By block: the last block of its innermost loop or of the kernel, and the time at which it
  // starts.
  std::vector<BlockId> loop_ends_;
  std::vector<std::uint32_t> starts_;
  std::vector<Positions> positions_;
  std::vector<std::pair<std::uint32_t, BlockId>> bare_exits_;  // By rising position.
  std::vector<program::HeldPiece> held_;
};

}  // namespace

std::vector<program::HeldPiece> find_held(const program::WaveCode& wave,
                                          const LoweredKernel& lowered,
                                          const AllocatedKernel& allocated) {
  return HeldFinder(wave, lowered, allocated).run();
}

}  // namespace clscope::frontend::vliw
