#include "frontend/vliw/spills.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>
#include <tuple>

namespace clscope::frontend::vliw {
namespace {

Operation make_spill_access(VregId vreg, const Spill& spill, bool stores, program::SiteId site) {
  Operation operation{
      .kind = stores ? Operation::Kind::store : Operation::Kind::fetch,
      .writes_chain = stores,
      .chain = kFirstSpillChain + spill.offset / 4,
      .site = site,
      .opcode = stores ? "WRITE_SCRATCH" : "READ_SCRATCH",
      .memory = {.source = program::AddressSource::spill,
                 .kind = stores ? program::AccessKind::store : program::AccessKind::load,
                 .returns_value = !stores,
                 .path = program::MemoryPath::uncached,
                 .bytes = 4,
                 .offset = spill.offset},
      .address_offset = spill.offset};
  if (stores) {
    operation.operands = {Operand::vreg(vreg)};
  } else {
    operation.results = {vreg};
  }
  return operation;
}

}  // namespace

std::vector<VregId> choose_spills(const VliwCode& code, const Allocation& allocation,
                                  VregId candidates, std::uint32_t capacity) {
  // In positions. Spilling a shorter live range frees nothing, since the store and the reload need
  // registers too.
  constexpr std::uint32_t kShortest = 16;
  // The ends of all segments: the position, whether one starts there, and whose it is.
  std::vector<std::tuple<std::uint32_t, bool, VregId>> events;
  std::vector<double> cost(allocation.vregs.size(), HUGE_VAL);
  for (VregId id = 0; id < allocation.vregs.size(); ++id) {
    std::uint32_t length = 0;
    for (const LiveSegment segment : allocation.vregs[id].segments) {
      events.emplace_back(segment.first, true, id);
      events.emplace_back(segment.last + 1, false, id);
      length += segment.last + 1 - segment.first;
    }
    if (id < candidates && length >= kShortest &&
        code.vregs[id].kind != VirtualRegister::Kind::input) {
      cost[id] = allocation.vregs[id].weight / length;
    }
  }
  std::ranges::sort(events);
  std::vector<VregId> chosen;
  std::vector<bool> is_chosen(cost.size());
  std::set<std::pair<double, VregId>> live;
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

void insert_spills(VliwCode& code, std::map<VregId, Spill>& spills) {
  // A reloaded value serves the uses among this many operations after it.
  constexpr std::size_t kReloadReach = 6;
  for (auto& [id, spill] : spills) spill = {spill.offset};
  for (VliwBlock& block : code.blocks) {
    std::vector<Operation> operations;
    std::map<VregId, std::pair<VregId, std::size_t>> loaded;
    const auto replacement_for = [&](VregId id, Spill& spill) {
      spill.replacements.push_back(code.add_vreg());
      loaded[id] = {spill.replacements.back(), operations.size()};
      return spill.replacements.back();
    };
    for (Operation& operation : block.operations) {
      for_each_read(operation, [&](VregId& id) {
        const auto spill = spills.find(id);
        if (spill == spills.end()) return;
        if (!loaded.contains(id) || operations.size() - loaded[id].second > kReloadReach) {
          operations.push_back(make_spill_access(replacement_for(id, spill->second), spill->second,
                                                 false, operation.site));
        }
        id = loaded[id].first;
      });
      SmallVector<Operation, 1> stores;
      for (VregId& id : operation.results) {
        const auto spill = spills.find(id);
        if (spill == spills.end()) continue;
        id = replacement_for(id, spill->second);
        stores.push_back(make_spill_access(id, spill->second, true, operation.site));
        operation.is_phi_copy = false;
      }
      operations.push_back(std::move(operation));
      std::ranges::move(stores, std::back_inserter(operations));
    }
    block.operations = std::move(operations);
  }
}

}  // namespace clscope::frontend::vliw
