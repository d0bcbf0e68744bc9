#include "frontend/homes/annotations.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

#include "frontend/homes/formula.h"

namespace clscope::frontend::homes {
namespace {

using program::HomeRange;
using program::Op;
using program::ValueId;
using program::Variable;

// The variables that each place holds, as the position advances through the listing.
class Tenants {
 public:
  explicit Tenants(const Listing& listing) {
    for (const Variable& variable : listing.kernel.variables) {
      for (const HomeRange& range : variable.ranges) {
        for (const program::Piece& piece : range.pieces) {
          program::Location at = piece.location;
          const bool is_mask = at.storage == program::Storage::lane_mask;
          if (is_mask) at.storage = program::Storage::scalar;
          for (unsigned word = 0; word < (is_mask ? listing.target.wave_size / 32 : 1);
               ++word, ++at.index)
            places_[listing.names.name(at)].tenants.push_back({&variable, &range});
        }
      }
    }
    for (auto& [name, place] : places_)
      std::ranges::sort(place.tenants, {}, [](const Tenant& each) { return each.range->from; });
  }

  // Several parts of one variable go by its name. Positions must not fall by more than one.
  std::string name_of(const std::vector<std::string>& places, std::uint32_t position) {
    std::vector<std::string> names;
    std::vector<const Variable*> variables;
    for (const std::string& place : places) {
      const Tenant* tenant = tenant_of(place, position);
      std::string name = tenant != nullptr ? tenant->name() : place;
      if (names.empty() || names.back() != name) names.push_back(std::move(name));
      variables.push_back(tenant != nullptr ? tenant->variable : nullptr);
    }
    if (std::ranges::count(variables, nullptr) == std::ssize(variables)) return "";
    if (names.size() == 1) return names[0];
    if (std::ranges::count(variables, variables[0]) == std::ssize(variables))
      return variables[0]->name;
    return fmt::format("{{{}}}", fmt::join(names, ", "));
  }

 private:
  struct Tenant {
    const Variable* variable = nullptr;
    const HomeRange* range = nullptr;

    // A relative is marked with a prime.
    std::string name() const {
      return variable->name + range->part + (range->relative.empty() ? "" : "'");
    }
  };
  struct Place {
    std::vector<Tenant> tenants;
    std::size_t ended = 0;  // So many of the first tenants have left.
  };

  // Of several, the variable itself before a relative, and then the one that is listed first.
  const Tenant* tenant_of(const std::string& name, std::uint32_t position) {
    const auto found = places_.find(name);
    if (found == places_.end()) return nullptr;
    auto& [tenants, ended] = found->second;
    while (ended < tenants.size() && tenants[ended].range->to + 1 < position) ++ended;
    const auto rank = [](const Tenant& each) {
      return std::pair(!each.range->relative.empty(), each.variable);
    };
    const Tenant* best = nullptr;
    for (std::size_t index = ended;
         index < tenants.size() && tenants[index].range->from <= position; ++index) {
      if (tenants[index].range->to >= position &&
          (best == nullptr || rank(tenants[index]) < rank(*best)))
        best = &tenants[index];
    }
    return best;
  }

  std::unordered_map<std::string, Place> places_;
};

// Says what a spilled value is, if it is no variable.
class Temporaries {
 public:
  explicit Temporaries(const Listing& listing)
      : code_(listing.kernel.code),
        sources_(code_.values.size()),
        is_address_(code_.values.size()) {
    for (const program::HeldPiece& held : listing.holdings.pieces) {
      const program::Storage storage = held.piece.location.storage;
      if (storage == program::Storage::scratch || storage == program::Storage::vector_lane)
        held_.emplace(held.piece.location, held);
    }
    for (const program::Block& block : std::views::reverse(code_.blocks)) {
      for (const program::Instruction& each : std::views::reverse(block.instructions)) {
        for (unsigned index = 0; index < each.result_count; ++index)
          sources_[each.result + index] = &each;
        if (program::is_access(each.op)) is_address_[each.operands[0]] = true;
        const bool forms_address =
            each.op == Op::add || each.op == Op::pack || each.op == Op::zext || each.op == Op::sext;
        for (const ValueId operand : each.operands) {
          if (forms_address && is_address_[each.result]) is_address_[operand] = true;
        }
      }
    }
  }

  std::string describe(const program::Location& slot, std::uint32_t position) const {
    for (auto [each, end] = held_.equal_range(slot); each != end; ++each) {
      if (position < each->second.from || position > each->second.to) continue;
      const ValueId value = each->second.piece.value;
      const program::Instruction* source = sources_[value];
      if (source == nullptr)
        return is_address_[value] ? "an address that a loop carries"
                                  : "a temporary that a loop or a branch carries";
      if (source->op == Op::argument) return "a word of the kernel's arguments";
      const char* kind = is_address_[value]       ? "an address"
                         : source->op == Op::load ? "a loaded value"
                                                  : "a temporary";
      return source->site == program::SiteId::none
                 ? kind
                 : fmt::format("{} of {}", kind, code_.sites.name_of(source->site));
    }
    return slot.storage == program::Storage::vector_lane ? "a lane mask, a constant or a temporary"
                                                         : "a temporary";
  }

 private:
  const program::WaveCode& code_;
  std::vector<const program::Instruction*> sources_;
  std::vector<bool> is_address_;
  std::multimap<program::Location, program::HeldPiece> held_;
};

class Annotator {
 public:
  explicit Annotator(const Listing& listing)
      : listing_(listing), tenants_(listing), temporaries_(listing) {
    for (const SpillMove& move : listing.holdings.spill_moves)
      moves_[move.position].push_back(move);
  }

  void annotate(program::MachineInstruction& instruction) {
    const std::uint32_t position = instruction.position;
    if (const auto moves = moves_.find(position); moves != moves_.end())
      return note_spill(moves->second, instruction);
    const NameOf name_of = [&](const std::vector<std::string>& places, bool is_after) {
      return tenants_.name_of(places, position + (is_after ? 1 : 0));
    };
    const program::MachineCode& machine = listing_.kernel.machine;
    if (!listing_.names.is_vliw()) {
      instruction.names =
          gcn_formula(instruction.text, {machine.generation, machine.wave_size}, name_of);
    } else if (instruction.slots.empty()) {
      instruction.names = terascale_formula(instruction.text, name_of);
    }
    for (program::VliwSlot& slot : instruction.slots) {
      // A result that only the next bundle reads has no register, and is found in PV or PS.
      const std::vector<std::string> forwarded = {
          listing_.names.name(program::Location{program::Storage::forwarded, slot.slot})};
      slot.names = terascale_formula(slot.text, [&](const std::vector<std::string>& places,
                                                    bool is_after) {
        return name_of(is_after && places == std::vector<std::string>{"____"} ? forwarded : places,
                       is_after);
      });
    }
  }

 private:
  void note_spill(const std::vector<SpillMove>& moves, program::MachineInstruction& instruction) {
    const bool is_store = moves[0].is_store;
    const std::uint32_t held_at = instruction.position + (is_store ? 1 : 0);
    std::vector<program::SpillSlot>& slots = listing_.kernel.spills;
    std::vector<std::string> names;
    for (const SpillMove& move : moves) {
      const std::string place = listing_.names.name(move.slot);
      std::string holds = tenants_.name_of({place}, held_at);
      const bool is_variable = !holds.empty();
      if (!is_variable) holds = temporaries_.describe(move.slot, held_at);
      const auto [found, added] = slot_numbers_.try_emplace({place, holds}, slots.size());
      if (added)
        slots.push_back(
            {place, holds, is_variable, move.slot.storage == program::Storage::vector_lane});
      (is_store ? slots[found->second].stores : slots[found->second].reloads)
          .push_back(move.position);
      if (std::ranges::count(names, holds) == 0) names.push_back(std::move(holds));
    }
    instruction.spill = is_store ? program::SpillRole::store : program::SpillRole::reload;
    instruction.names = fmt::format("{} {}", is_store ? "spill" : "reload", fmt::join(names, ", "));
  }

  const Listing& listing_;
  Tenants tenants_;
  Temporaries temporaries_;
  std::unordered_map<std::uint32_t, std::vector<SpillMove>> moves_;
  std::map<std::pair<std::string, std::string>, std::size_t> slot_numbers_;
};

}  // namespace

void annotate(const Listing& listing) {
  Annotator annotator(listing);
  for (program::MachineInstruction* instruction : listing.instructions) {
    if (instruction != nullptr) annotator.annotate(*instruction);
  }
}

}  // namespace clscope::frontend::homes
