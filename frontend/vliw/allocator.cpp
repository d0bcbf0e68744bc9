#include "frontend/vliw/allocator.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>

namespace clscope::frontend::vliw {
namespace {

using program::BlockId;

struct Life {
  BlockId written_in = kNone;  // Last, so far.
  std::uint32_t clause = kNone;
  bool leaves_clause = false;
  Few<BlockId, 1> writers;
  Few<BlockId, 1> enters;  // Blocks that read it before they write it.
  Few<std::uint32_t, 1> writes;
};

bool takes_register(const Temp& temp) {
  return temp.kind != Temp::Kind::queue && temp.kind != Temp::Kind::element;
}

class Liveness {
 public:
  Liveness(const Code& code, std::vector<Storage>& temps)
      : code_(code), temps_(temps), lives_(temps.size()) {}

  void run(const Schedule& schedule) {
    std::uint32_t position = 0;
    for (BlockId block = 0; block < schedule.size(); ++block) {
      starts_.push_back(position);
      for (const Issue& issue : schedule[block]) {
        if (issue.opens != program::Clause::none) ++clause_;
        for (const Placed& placed : issue.operations)
          read(placed, block, position, issue.is_bundle());
        for (const Placed& placed : issue.operations)
          write(placed, block, position + 1, issue.is_bundle());
        position += 2;
      }
    }
    starts_.push_back(position);
    std::vector<TempId> entered(schedule.size(), kNone);
    for (TempId id = 0; id < temps_.size(); ++id) {
      extend_across_blocks(id, entered);
      merge_segments(temps_[id].segments);
    }
  }

  bool stays_in_clause(TempId id) const {
    return !lives_[id].leaves_clause && lives_[id].enters.empty();
  }
  std::uint32_t issues() const { return starts_.back() / 2; }

 private:
  double weight(BlockId block) const {
    return std::pow(8.0, std::min(code_.blocks[block].loop_depth, 6U));
  }

  void read(const Placed& placed, BlockId block, std::uint32_t position, bool in_bundle) {
    for (unsigned i = 0; i < placed.node->operands.size(); ++i) {
      const Operand operand = placed.node->operands[i];
      if (!operand.is_temp() || !takes_register(code_.temps[operand.value])) continue;
      Storage& storage = temps_[operand.value];
      Life& life = lives_[operand.value];
      storage.weight += weight(block);
      if (placed.forwarded_from[i] != kNotForwarded) {
        storage.forwarded_from = placed.forwarded_from[i];
        continue;
      }
      life.leaves_clause |= !in_bundle || life.clause != clause_;
      const std::uint32_t from = life.written_in == block ? life.writes.back() : starts_[block];
      if (life.written_in != block && (life.enters.empty() || life.enters.back() != block))
        life.enters.push_back(block);
      if (!storage.segments.empty() && storage.segments.back().first == from)
        storage.segments.pop_back();
      storage.segments.push_back({from, position});
    }
  }

  void write(const Placed& placed, BlockId block, std::uint32_t position, bool in_bundle) {
    for (const TempId id : placed.node->results) {
      if (!takes_register(code_.temps[id])) continue;
      Life& life = lives_[id];
      life.written_in = block;
      life.clause = clause_;
      life.leaves_clause |= !in_bundle;
      life.writers.push_back(block);
      life.writes.push_back(position);
      temps_[id].weight += weight(block);
    }
  }

  void extend_across_blocks(TempId id, std::vector<TempId>& entered) {
    const Life& life = lives_[id];
    auto& segments = temps_[id].segments;
    std::vector<BlockId> pending(life.enters.begin(), life.enters.end());
    for (const BlockId block : pending) entered[block] = id;
    while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      for (const BlockId before : code_.blocks[block].predecessors) {
        const auto writer = std::ranges::lower_bound(life.writers, before);
        const bool writes = writer != life.writers.end() && *writer == before;
        const std::uint32_t from =
            writes ? life.writes[writer - life.writers.begin()] : starts_[before];
        if (from < starts_[before + 1]) segments.push_back({from, starts_[before + 1] - 1});
        if (!writes && std::exchange(entered[before], id) != id) pending.push_back(before);
      }
    }
    // A write that nothing reads still lands in the register.
    if (segments.empty()) return;
    for (const std::uint32_t position : life.writes) segments.push_back({position, position});
  }

  static void merge_segments(Few<Segment, 1>& segments) {
    std::ranges::sort(segments, {}, &Segment::first);
    Few<Segment, 1> merged;
    for (const Segment segment : segments) {
      if (merged.empty() || segment.first > merged.back().last + 1) merged.push_back(segment);
      merged.back().last = std::max(merged.back().last, segment.last);
    }
    segments = std::move(merged);
  }

  const Code& code_;
  std::vector<Storage>& temps_;
  std::vector<Life> lives_;
  std::vector<std::uint32_t> starts_;
  std::uint32_t clause_ = 0;
};

// One channel of one register.
class Cell {
 public:
  bool is_free(const Few<Segment, 1>& segments) const {
    return std::ranges::none_of(segments, [&](Segment segment) {
      if (segment.first <= recent_.last && recent_.first <= segment.last) return true;
      const auto next = first_by_last_.lower_bound(segment.first);
      return next != first_by_last_.end() && next->second <= segment.last;
    });
  }
  void take(const Few<Segment, 1>& segments) {
    for (const Segment segment : segments) first_by_last_[segment.last] = segment.first;
    recent_ = segments.front();
  }
  const std::map<std::uint32_t, std::uint32_t>& taken() const { return first_by_last_; }

 private:
  std::map<std::uint32_t, std::uint32_t> first_by_last_;
  Segment recent_{kNone, 0};  // Most refusals need only this.
};

using Register = std::array<Cell, kChannels>;

class Assigner {
 public:
  Assigner(const Code& code, Allocation& result) : code_(code), result_(result) {}

  // Puts the temps in the first register, from `first` on, that has room for all of them.
  bool assign(const Few<TempId, 4>& ids, std::vector<Register>& file, Storage::Kind kind,
              std::uint32_t first = 0) {
    for (std::uint32_t number = first; number < file.size(); ++number) {
      const auto cell = [&](TempId id) -> Cell& {
        return file[number][std::countr_zero(code_.temps[id].channels)];
      };
      if (!std::ranges::all_of(
              ids, [&](TempId id) { return cell(id).is_free(result_.temps[id].segments); }))
        continue;
      for (const TempId id : ids) {
        cell(id).take(result_.temps[id].segments);
        result_.temps[id].kind = kind;
        result_.temps[id].number = number;
      }
      return true;
    }
    return false;
  }

 private:
  const Code& code_;
  Allocation& result_;
};

void count_live_registers(const std::vector<Register>& file, std::uint32_t issues,
                          Allocation& result) {
  result.live_registers.assign(issues, 0);
  std::vector<std::uint32_t> counted(issues, kNone);
  result.registers = 1;
  for (std::uint32_t number = 0; number < file.size(); ++number) {
    for (const Cell& cell : file[number]) {
      for (const auto [last, first] : cell.taken()) {
        result.registers = number + 1;
        for (std::uint32_t issue = first / 2; issue <= last / 2 && issue < issues; ++issue) {
          if (std::exchange(counted[issue], number) != number) ++result.live_registers[issue];
        }
      }
    }
  }
}

}  // namespace

Allocation allocate(const Code& code, const Schedule& schedule, const program::VliwRules& rules,
                    std::uint32_t limit) {
  Allocation result;
  result.temps.resize(code.temps.size());
  Liveness liveness(code, result.temps);
  liveness.run(schedule);

  std::vector<Register> general(limit);
  std::vector<Register> temporaries(rules.clause_temporaries);
  for (const IndexedArray& array : code.arrays) {
    for (unsigned cell = 0; cell < array.count * kChannels; ++cell) {
      if ((array.channels >> cell % kChannels & 1) == 0) continue;
      general.at(array.first + cell / kChannels)[cell % kChannels].take(
          {{0, 2 * liveness.issues()}});
    }
  }
  Assigner assigner(code, result);
  std::vector<Few<TempId, 4>> units;  // Temps that go into one register together.
  std::map<TempId, std::size_t> unit_of_group;
  for (TempId id = 0; id < code.temps.size(); ++id) {
    const Temp& temp = code.temps[id];
    Storage& storage = result.temps[id];
    if (storage.segments.empty()) {
      if (storage.forwarded_from != kNotForwarded) storage.kind = Storage::Kind::forwarded;
    } else if (temp.kind == Temp::Kind::input) {
      assigner.assign({id}, general, Storage::Kind::general, temp.fixed_register);
    } else if (temp.group != kNone && !unit_of_group.try_emplace(temp.group, units.size()).second) {
      units[unit_of_group[temp.group]].push_back(id);
    } else {
      units.push_back({id});
    }
  }
  const auto start_of = [&](TempId id) { return result.temps[id].segments.front().first; };
  for (auto& unit : units) std::ranges::sort(unit, {}, start_of);
  std::ranges::sort(
      units, {}, [&](const auto& unit) { return std::pair{start_of(unit.front()), unit.front()}; });
  for (const auto& unit : units) {
    if (unit.size() == 1 && liveness.stays_in_clause(unit[0]) &&
        assigner.assign(unit, temporaries, Storage::Kind::clause_temporary)) {
      continue;
    }
    if (!assigner.assign(unit, general, Storage::Kind::general)) {
      result.fits = false;
      return result;
    }
  }
  count_live_registers(general, liveness.issues(), result);
  return result;
}

std::vector<TempId> choose_spills(const Code& code, const Allocation& allocation, TempId candidates,
                                  std::uint32_t capacity) {
  constexpr std::uint32_t kShortest = 16;  // Positions. Spilling less frees nothing.
  std::vector<std::tuple<std::uint32_t, bool, TempId>> events;  // Position, starts, temp.
  std::vector<double> cost(allocation.temps.size(), HUGE_VAL);
  for (TempId id = 0; id < allocation.temps.size(); ++id) {
    std::uint32_t length = 0;
    for (const Segment segment : allocation.temps[id].segments) {
      events.emplace_back(segment.first, true, id);
      events.emplace_back(segment.last + 1, false, id);
      length += segment.last + 1 - segment.first;
    }
    if (id < candidates && length >= kShortest && code.temps[id].kind != Temp::Kind::input) {
      cost[id] = allocation.temps[id].weight / length;
    }
  }
  std::ranges::sort(events);
  std::vector<TempId> chosen;
  std::vector<bool> is_chosen(cost.size());
  std::set<std::pair<double, TempId>> live;
  for (const auto& [position, starts, id] : events) {
    if (starts && !is_chosen[id]) {
      live.emplace(cost[id], id);
    } else {
      live.erase({cost[id], id});
    }
    while (live.size() > capacity && live.begin()->first != HUGE_VAL) {
      chosen.push_back(live.extract(live.begin()).value().second);
      is_chosen[chosen.back()] = true;
    }
  }
  return chosen;
}

}  // namespace clscope::frontend::vliw
