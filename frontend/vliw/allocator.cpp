#include "frontend/vliw/allocator.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

namespace clscope::frontend::vliw {
namespace {

using program::BlockId;

// Where one virtual register is written and read.
struct DefsAndUses {
  // The block and the clause of the latest write that the scan has met.
  BlockId written_in = kNone;
  std::uint32_t clause = kNone;
  bool leaves_clause = false;
  // The block of each write, in order. `writes` has their positions.
  SmallVector<BlockId, 1> writers;
  SmallVector<BlockId, 1> live_in;  // Blocks that read it before they write it.
  SmallVector<std::uint32_t, 1> writes;
};

bool takes_register(const VirtualRegister& vreg) {
  return vreg.kind != VirtualRegister::Kind::queue && vreg.kind != VirtualRegister::Kind::element;
}

// The start of a short statement that ends at this block: a run of blocks that all lead forward to
// it, and of which only the first is entered from elsewhere. The block itself if there is none.
BlockId start_of_statement(const VliwCode& code, BlockId end) {
  constexpr BlockId kMostBlocks = 32;
  BlockId start = end;
  // Bit n is set if the block n before the end leads to it.
  std::uint32_t leading = 1;
  for (BlockId block = end; block == end || block > start; --block) {
    if ((leading >> (end - block) & 1) == 0) return end;
    for (const BlockId before : code.blocks[block].predecessors) {
      if (before >= block || end - before >= kMostBlocks) return end;
      leading |= 1U << (end - before);
      start = std::min(start, before);
    }
  }
  return start;
}

// For each block, the start of a long run of such statements that ends at it. A value that is live
// at the end, and is not written in the run, is live in all of it.
std::vector<BlockId> starts_of_runs(const VliwCode& code) {
  constexpr unsigned kMostStatements = 32;
  std::vector<BlockId> starts(code.blocks.size());
  for (BlockId block = 0; block < starts.size(); ++block)
    starts[block] = start_of_statement(code, block);
  // From the end, so that the earlier entries still span one statement each.
  for (BlockId block = starts.size(); block-- > 0;) {
    for (unsigned count = 1; count < kMostStatements; ++count)
      starts[block] = starts[starts[block]];
  }
  return starts;
}

// Computes each virtual register's live range and spill weight.
class Liveness {
 public:
  Liveness(const VliwCode& code, std::vector<RegisterAssignment>& vregs)
      : code_(code), vregs_(vregs), uses_(vregs.size()), run_starts_(starts_of_runs(code)) {}

  void run(const BundleSchedule& schedule) {
    std::uint32_t position = 0;
    for (BlockId block = 0; block < schedule.size(); ++block) {
      starts_.push_back(position);
      for (const ScheduledInstruction& issue : schedule[block]) {
        if (issue.opens != program::Clause::none) ++clause_;
        for (const PlacedOperation& placed : issue.operations)
          read(placed, block, position, issue.is_bundle());
        for (const PlacedOperation& placed : issue.operations)
          write(placed, block, position + 1, issue.is_bundle());
        position += 2;
      }
    }
    starts_.push_back(position);
    std::vector<VregId> entered(schedule.size(), kNone);
    for (VregId id = 0; id < vregs_.size(); ++id) {
      extend_across_blocks(id, entered);
      merge_segments(vregs_[id].segments);
    }
  }

  bool stays_in_clause(VregId id) const {
    return !uses_[id].leaves_clause && uses_[id].live_in.empty();
  }
  std::uint32_t issues() const { return starts_.back() / 2; }

 private:
  double weight(BlockId block) const {
    return std::pow(8.0, std::min(code_.blocks[block].loop_depth, 6U));
  }

  void read(const PlacedOperation& placed, BlockId block, std::uint32_t position, bool in_bundle) {
    for (unsigned i = 0; i < placed.operation->operands.size(); ++i) {
      const Operand operand = placed.operation->operands[i];
      if (!operand.is_vreg() || !takes_register(code_.vregs[operand.value])) continue;
      RegisterAssignment& storage = vregs_[operand.value];
      DefsAndUses& uses = uses_[operand.value];
      storage.weight += weight(block);
      if (placed.forwarded_from[i] != kNotForwarded) {
        storage.forwarded_from = placed.forwarded_from[i];
        continue;
      }
      uses.leaves_clause |= !in_bundle || uses.clause != clause_;
      const std::uint32_t from = uses.written_in == block ? uses.writes.back() : starts_[block];
      if (uses.written_in != block && (uses.live_in.empty() || uses.live_in.back() != block))
        uses.live_in.push_back(block);
      if (!storage.segments.empty() && storage.segments.back().first == from)
        storage.segments.pop_back();
      storage.segments.push_back({from, position});
    }
  }

  void write(const PlacedOperation& placed, BlockId block, std::uint32_t position, bool in_bundle) {
    for (const VregId id : placed.operation->results) {
      if (!takes_register(code_.vregs[id])) continue;
      DefsAndUses& uses = uses_[id];
      uses.written_in = block;
      uses.clause = clause_;
      uses.leaves_clause |= !in_bundle;
      uses.writers.push_back(block);
      uses.writes.push_back(position);
      vregs_[id].weight += weight(block);
    }
  }

  static bool is_written(const DefsAndUses& uses, BlockId first, BlockId end) {
    const auto writer = std::ranges::lower_bound(uses.writers, first);
    return writer != uses.writers.end() && *writer < end;
  }

  // Walks back from each block that the value is live into, as far as the blocks that write it.
  void extend_across_blocks(VregId id, std::vector<VregId>& entered) {
    const DefsAndUses& uses = uses_[id];
    auto& segments = vregs_[id].segments;
    std::vector<BlockId> pending(uses.live_in.begin(), uses.live_in.end());
    for (const BlockId block : pending) entered[block] = id;
    while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (const BlockId start = run_starts_[block];
          start < block && !is_written(uses, start, block)) {
        if (starts_[start] < starts_[block])
          segments.push_back({starts_[start], starts_[block] - 1});
        if (std::exchange(entered[start], id) != id) pending.push_back(start);
        continue;
      }
      for (const BlockId before : code_.blocks[block].predecessors) {
        const auto writer = std::ranges::lower_bound(uses.writers, before);
        const bool writes = writer != uses.writers.end() && *writer == before;
        const std::uint32_t from =
            writes ? uses.writes[writer - uses.writers.begin()] : starts_[before];
        if (from < starts_[before + 1]) segments.push_back({from, starts_[before + 1] - 1});
        if (!writes && std::exchange(entered[before], id) != id) pending.push_back(before);
      }
    }
    // A write that nothing reads still lands in the register.
    if (segments.empty()) return;
    for (const std::uint32_t position : uses.writes) segments.push_back({position, position});
  }

  static void merge_segments(SmallVector<LiveSegment, 1>& segments) {
    std::ranges::sort(segments, {}, &LiveSegment::first);
    SmallVector<LiveSegment, 1> merged;
    for (const LiveSegment segment : segments) {
      if (merged.empty() || segment.first > merged.back().last + 1) merged.push_back(segment);
      merged.back().last = std::max(merged.back().last, segment.last);
    }
    segments = std::move(merged);
  }

  const VliwCode& code_;
  std::vector<RegisterAssignment>& vregs_;
  std::vector<DefsAndUses> uses_;
  std::vector<BlockId> run_starts_;
  std::vector<std::uint32_t> starts_;
  std::uint32_t clause_ = 0;
};

// One channel of one register, with the segments in which it is taken.
class RegisterChannel {
 public:
  bool is_free(const SmallVector<LiveSegment, 1>& segments) const {
    return std::ranges::none_of(segments, [&](LiveSegment segment) {
      if (segment.first <= recent_.last && recent_.first <= segment.last) return true;
      const auto next = first_by_last_.lower_bound(segment.first);
      return next != first_by_last_.end() && next->second <= segment.last;
    });
  }
  void take(const SmallVector<LiveSegment, 1>& segments) {
    for (const LiveSegment segment : segments) first_by_last_[segment.last] = segment.first;
    recent_ = segments.front();
  }
  const std::map<std::uint32_t, std::uint32_t>& taken() const { return first_by_last_; }

 private:
  std::map<std::uint32_t, std::uint32_t> first_by_last_;
  // The start of the latest live range. Most conflicts are with it, which saves a search of the
  // map.
  LiveSegment recent_{kNone, 0};
};

using PhysicalRegister = std::array<RegisterChannel, kChannels>;

class RegisterAssigner {
 public:
  RegisterAssigner(const VliwCode& code, Allocation& result) : code_(code), result_(result) {}

  // Puts the virtual registers in the first register, from `first` on, that has room for them all.
  bool assign(const SmallVector<VregId, 4>& ids, std::vector<PhysicalRegister>& file,
              RegisterAssignment::Kind kind, std::uint32_t first = 0) {
    for (std::uint32_t number = first; number < file.size(); ++number) {
      const auto channel = [&](VregId id) -> RegisterChannel& {
        return file[number][std::countr_zero(code_.vregs[id].channels)];
      };
      if (!std::ranges::all_of(
              ids, [&](VregId id) { return channel(id).is_free(result_.vregs[id].segments); }))
        continue;
      for (const VregId id : ids) {
        channel(id).take(result_.vregs[id].segments);
        result_.vregs[id].kind = kind;
        result_.vregs[id].number = number;
      }
      return true;
    }
    return false;
  }

 private:
  const VliwCode& code_;
  Allocation& result_;
};

void count_live_registers(const std::vector<PhysicalRegister>& file, std::uint32_t issues,
                          Allocation& result) {
  result.live_registers.assign(issues, 0);
  std::vector<std::uint32_t> counted(issues, kNone);
  result.registers = 1;
  for (std::uint32_t number = 0; number < file.size(); ++number) {
    for (const RegisterChannel& channel : file[number]) {
      for (const auto [last, first] : channel.taken()) {
        result.registers = number + 1;
        for (std::uint32_t issue = first / 2; issue <= last / 2 && issue < issues; ++issue) {
          if (std::exchange(counted[issue], number) != number) ++result.live_registers[issue];
        }
      }
    }
  }
}

}  // namespace

Allocation allocate(const VliwCode& code, const BundleSchedule& schedule,
                    const program::VliwRules& rules, std::uint32_t limit) {
  Allocation result;
  result.vregs.resize(code.vregs.size());
  Liveness liveness(code, result.vregs);
  liveness.run(schedule);

  std::vector<PhysicalRegister> general(limit);
  std::vector<PhysicalRegister> temporaries(rules.clause_temporaries);
  for (const IndexedArray& array : code.arrays) {
    for (unsigned channel = 0; channel < array.count * kChannels; ++channel) {
      if ((array.channels >> channel % kChannels & 1) == 0) continue;
      general.at(array.first + channel / kChannels)[channel % kChannels].take(
          {{0, 2 * liveness.issues()}});
    }
  }
  RegisterAssigner assigner(code, result);
  // Each entry holds the virtual registers that must go into one GPR together.
  std::vector<SmallVector<VregId, 4>> units;
  std::map<VregId, std::size_t> unit_of_group;
  for (VregId id = 0; id < code.vregs.size(); ++id) {
    const VirtualRegister& vreg = code.vregs[id];
    RegisterAssignment& storage = result.vregs[id];
    if (storage.segments.empty()) {
      if (storage.forwarded_from != kNotForwarded)
        storage.kind = RegisterAssignment::Kind::forwarded;
    } else if (vreg.kind == VirtualRegister::Kind::input) {
      assigner.assign({id}, general, RegisterAssignment::Kind::general, vreg.fixed_register);
    } else if (vreg.group != kNone && !unit_of_group.try_emplace(vreg.group, units.size()).second) {
      units[unit_of_group[vreg.group]].push_back(id);
    } else {
      units.push_back({id});
    }
  }
  const auto start_of = [&](VregId id) { return result.vregs[id].segments.front().first; };
  for (auto& unit : units) std::ranges::sort(unit, {}, start_of);
  std::ranges::sort(
      units, {}, [&](const auto& unit) { return std::pair{start_of(unit.front()), unit.front()}; });
  for (const auto& unit : units) {
    if (unit.size() == 1 && liveness.stays_in_clause(unit[0]) &&
        assigner.assign(unit, temporaries, RegisterAssignment::Kind::clause_temporary)) {
      continue;
    }
    if (!assigner.assign(unit, general, RegisterAssignment::Kind::general)) {
      result.fits = false;
      return result;
    }
  }
  count_live_registers(general, liveness.issues(), result);
  return result;
}

}  // namespace clscope::frontend::vliw
