#include "frontend/homes/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "arch/isa/opcodes.h"

namespace clscope::frontend::homes {
namespace {

using arch::isa::Unit;
using program::Home;
using program::HomeRange;
using program::Location;
using program::Storage;
using program::Variable;

template <class Item>
void add_once(std::vector<Item>& items, Item item) {
  if (std::ranges::count(items, item) == 0) items.push_back(std::move(item));
}

Storage storage_of(const HomeRange& range) {
  return range.pieces.empty() ? Storage::immediate : range.pieces[0].location.storage;
}

std::string constants_text(const FoundRanges& found, bool is_scalar) {
  std::vector<std::string> texts;
  for (const std::string& text : found.constants) add_once(texts, text);
  if (is_scalar && texts.size() > 2) {
    const auto [least, most] = std::ranges::minmax(
        texts, {}, [](const std::string& text) { return std::strtod(text.c_str(), nullptr); });
    return least + " .. " + most;
  }
  return fmt::format("{}", fmt::join(texts, ", "));
}

}  // namespace

Summariser::Summariser(const Listing& listing)
    : listing_(listing), repetition_(listing.instructions.size()) {
  const std::vector<program::Block>& blocks = listing.kernel.code.blocks;
  // Outer loops come first, so that the innermost has the last word.
  for (BlockId latch = blocks.size(); latch-- > 0;) {
    BlockId farthest = 0;  // To which a branch of the loop has jumped so far.
    for (BlockId id = std::min(blocks[latch].next, blocks[latch].otherwise); id <= latch; ++id) {
      for (const auto& each : listing.kernel.machine.blocks[id].instructions)
        repetition_[each.position] = farthest > id ? Repetition::some_trips : Repetition::each_trip;
      for (const BlockId next : {blocks[id].next, blocks[id].otherwise})
        farthest = next <= latch ? std::max(farthest, next) : farthest;
    }
  }
  for (const SpillMove& move : listing.holdings.spill_moves) spill_moves_.emplace(move.slot, move);
}

// Null if the range starts with the wave, or where paths join.
const program::MachineInstruction* Summariser::writer_of(const HomeRange& range) const {
  const program::MachineInstruction* before = listing_.at(range.from - 1);
  if (before == nullptr) return nullptr;
  const Location& at = range.pieces[0].location;
  const auto file =
      at.storage == Storage::vector ? program::RegisterFile::vector : program::RegisterFile::scalar;
  const std::uint32_t number = listing_.names.is_vliw() ? at.index / 4 : at.index;
  const bool writes = std::ranges::any_of(before->writes, [&](const program::RegisterRange& each) {
    return each.file == file && number - each.first < each.count;
  });
  return writes ? before : nullptr;
}

std::string Summariser::why_in_vector_register(const Ranges& ranges,
                                               const Variable& variable) const {
  if (ranges[0]->from == 0)
    return "the hardware puts it in a vector register when the wave starts, one copy for each "
           "work-item";
  const program::MachineInstruction* writer = writer_of(*ranges[0]);
  const Unit unit = writer != nullptr ? arch::isa::unit_of(*writer) : Unit::none;
  if (writer != nullptr && writer->memory.source != program::AddressSource::none &&
      writer->memory.source != program::AddressSource::other_lanes) {
    return fmt::format("loaded from {} into a vector register, one copy for each work-item",
                       unit == Unit::lds   ? "the LDS"
                       : unit == Unit::gds ? "the GDS"
                                           : "memory");
  }
  if (variable.is_argument || variable.homes.front() == Home::scalar_register)
    return "copied to a vector register where an instruction needs it in one";
  if (listing_.names.is_vliw())
    return "needed after the next bundle, so each work-item keeps it in a register";
  const bool is_computed = unit == Unit::vector_alu && !writer->opcode.starts_with("V_MOV") &&
                           !writer->opcode.starts_with("V_DUAL_MOV");
  return is_computed
             ? "computed by the vector ALU, so each work-item has its own copy in a vector register"
             : "each work-item has its own copy in a vector register";
}

std::string Summariser::why_in_scalar_register(const Ranges& ranges,
                                               const Variable& variable) const {
  const HomeRange& first = *ranges[0];
  const program::MachineInstruction* writer = writer_of(first);
  const auto is_computed = [&](const HomeRange* range) {
    const program::MachineInstruction* source = writer_of(*range);
    return source != nullptr && arch::isa::unit_of(*source) == Unit::scalar_alu &&
           !source->opcode.starts_with("S_MOV");
  };
  const bool is_loaded = writer != nullptr && arch::isa::unit_of(*writer) == Unit::scalar_memory &&
                         std::ranges::none_of(ranges, is_computed);
  std::string why =
      "the same for every work-item of the wave, so one scalar register serves them all";
  if (variable.is_argument) {
    why =
        "an argument is the same for every work-item, so the wave loads it once, through the "
        "scalar cache, into scalar registers";
  } else if (first.from == 0) {
    why = "the hardware puts it in a scalar register when the wave starts";
  } else if (first.place == "scc") {
    why = "a condition that the whole wave shares needs only the flag SCC";
  } else if (is_loaded && writer->memory.source == program::AddressSource::arguments) {
    why =
        "it has the value of an argument or of one of the launch's sizes, which the wave loads "
        "once into scalar registers";
  } else if (is_loaded) {
    why =
        "the whole wave reads it at one address, so it is loaded through the scalar cache into "
        "scalar registers";
  } else if (variable.homes.front() != Home::scalar_register) {
    why = "in a scalar register where it is the same for the whole wave";
  }
  // The first place may be given up long before the variable is.
  const auto successor = std::ranges::find_if(ranges, [&](const HomeRange* other) {
    const program::MachineInstruction* mover = writer_of(*other);
    return other->to > first.to && other->place != first.place && mover != nullptr &&
           mover->opcode.starts_with("S_MOV") && other->pieces[0].value == first.pieces[0].value &&
           other->part == first.part;
  });
  const bool stays = std::ranges::any_of(ranges, [&](const HomeRange* other) {
    return other->place == first.place && other->from > first.to;
  });
  if (successor == ranges.end() || stays) return why;
  return fmt::format("{}; it then moves from {} to {}", why, first.place, (*successor)->place);
}

// "stored at line 6, and reloaded at line 14, in a loop"
std::string Summariser::spill_traffic(const Ranges& ranges) const {
  struct Traffic {
    std::vector<std::string> lines;
    Repetition repetition = Repetition::once;
  };
  std::set<std::pair<std::uint32_t, bool>> moves;
  for (const HomeRange* range : ranges) {
    for (auto [each, end] = spill_moves_.equal_range(range->pieces[0].location); each != end;
         ++each) {
      const SpillMove& move = each->second;
      const std::uint32_t held_at = move.position + (move.is_store ? 1 : 0);
      if (range->from <= held_at && held_at <= range->to)
        moves.emplace(move.position, move.is_store);
    }
  }
  Traffic stores;
  Traffic reloads;
  for (const auto& [position, is_store] : moves) {
    Traffic& traffic = is_store ? stores : reloads;
    add_once(traffic.lines, listing_.kernel.code.sites.name_of(listing_.at(position)->site));
    traffic.repetition = std::max(traffic.repetition, repetition_[position]);
  }
  constexpr std::array kHowOften = {"", ", in a loop", ", on every trip of a loop"};
  std::vector<std::string> phrases;
  for (const auto& [verb, traffic] :
       {std::pair("stored", &stores), std::pair("reloaded", &reloads)}) {
    if (traffic->lines.empty()) continue;
    phrases.push_back(fmt::format("{} at {}{}", verb, fmt::join(traffic->lines, ", "),
                                  kHowOften.at(static_cast<unsigned>(traffic->repetition))));
  }
  return phrases.empty() ? "" : fmt::format(" ({})", fmt::join(phrases, "; "));
}

// Smaller groups help only if it is their size, and not the card, that limits the registers.
std::string Summariser::why_spilled(const Ranges& ranges) const {
  constexpr std::uint32_t kWorthHaving = 8;
  const program::Kernel& kernel = listing_.kernel;
  const bool smaller_groups_help =
      kernel.max_group_size > listing_.target.wave_size &&
      kernel.resources.vector_registers + kWorthHaving < listing_.target.max_vector_registers;
  return fmt::format(
      "the registers ran out, so it is spilled to scratch, which is video memory{}; fewer values "
      "live at once{} would keep it in registers",
      spill_traffic(ranges), smaller_groups_help ? ", or a smaller reqd_work_group_size," : "");
}

std::string Summariser::why(Storage storage, const Ranges& ranges, const VariableValues& values,
                            const Variable& variable, bool is_first) const {
  if (values.is_promoted && (storage == Storage::vector || storage == Storage::scalar)) {
    return values.is_indexed ? "indexed at run time but small enough for registers, which the "
                               "instruction addresses through an index register"
                             : "indexed at run time but small enough for registers; a chain of "
                               "compares and selects picks the element";
  }
  switch (storage) {
    case Storage::vector: return why_in_vector_register(ranges, variable);
    case Storage::scalar: return why_in_scalar_register(ranges, variable);
    case Storage::lane_mask:
      return "a condition takes one bit for each lane, so a scalar register holds it for the whole "
             "wave";
    case Storage::vector_lane:
      return "the scalar registers ran out, so it is a scalar spill into the lanes of a vector "
             "register" +
             spill_traffic(ranges);
    case Storage::scratch: return why_spilled(ranges);
    case Storage::temporary:
      return "needed only within one ALU clause, so in a clause temporary, which does not count "
             "towards occupancy";
    case Storage::forwarded:
      return variable.homes.size() > 1 || !is_first
                 ? "also read straight from the previous bundle's results (PV or PS)"
                 : "used only by the next bundle, which reads it from PV or PS, so it needs no "
                   "register";
    case Storage::argument:
      return "known before the kernel starts, so the ALU reads it straight from the constant cache";
    case Storage::immediate: break;
  }
  const bool is_whole = ranges[0]->part.empty();
  return is_whole
             ? "in one call of its function it is known when compiling, and part of an instruction"
             : "a part of it is known when compiling, and part of an instruction";
}

void Summariser::explain_absence(const VariableValues& values, const FoundRanges& found,
                                 Variable& variable) const {
  const auto give = [&](Home home, std::string detail, std::string why) {
    variable.homes = {home};
    variable.detail = std::move(detail);
    variable.why = std::move(why);
  };
  const bool is_scalar = values.parts.empty() || values.parts[0].name.empty();
  const std::string constants = constants_text(found, is_scalar);
  // A loop that is unrolled in full leaves constants, where the source had a value that varies.
  const bool is_fixed = !found.varies && (!values.has_lost_values || found.constants.size() > 1);
  if (found.within) {
    give(PlaceNames::home_of(*found.within), "within " + listing_.names.name(*found.within),
         "merged into the instruction that uses it, so it exists only on the way to that "
         "instruction's result");
  } else if (found.is_computed && !variable.is_argument) {
    give(Home::unknown, "",
         listing_.holdings.is_complete ? "the kernel uses its value, but no register was found to "
                                         "hold it: it may be merged into an address or a branch"
                                       : "the kernel is too large for its registers to be traced");
  } else if (values.is_address_of_object) {
    give(Home::immediate, "",
         "this address is known when compiling, so it is part of the instructions that use it");
  } else if (!constants.empty() && is_fixed) {
    give(Home::immediate, constants,
         is_scalar && constants != found.constants.front()
             ? "each of its values is known when compiling, as in an unrolled loop, so it is part "
               "of the instructions that use it"
             : "known when compiling, so it is part of the instructions that use it");
  } else if (variable.is_argument) {
    give(found.is_computed ? Home::unknown : Home::optimized_out, "",
         found.is_computed ? "the kernel reads it, but no register was found to hold it"
                           : "the kernel never reads this argument");
  } else if (!values.is_used) {
    give(Home::optimized_out, "", "nothing uses its value");
  } else {
    give(Home::optimized_out, "",
         found.varies
             ? "never computed: the code works directly with the values that it is made from"
             : "no instruction was found that computes it: its code cannot run, or the "
               "optimiser regrouped the arithmetic and reaches the result without it");
  }
}

void Summariser::summarise(const VariableValues& values, FoundRanges found,
                           Variable& variable) const {
  if (std::ranges::all_of(found.ranges,
                          [](const HomeRange& each) { return each.pieces.empty(); })) {
    explain_absence(values, found, variable);
    if (variable.homes.front() == Home::immediate) variable.ranges = std::move(found.ranges);
    return;
  }
  variable.ranges = std::move(found.ranges);
  std::vector<Storage> storages;
  std::map<Storage, Ranges> by_storage;
  std::vector<Location> locations;
  std::vector<std::string> details;
  std::vector<std::string> reasons;
  for (HomeRange& range : variable.ranges) {
    const bool is_register =
        range.home == Home::vector_register || range.home == Home::scalar_register;
    if (values.is_indexed && is_register) range.home = Home::indexed_registers;
    by_storage[storage_of(range)].push_back(&range);
    if (range.pieces.empty()) {
      add_once(details, "immediate " + range.place);
      continue;
    }
    add_once(storages, storage_of(range));
    add_once(variable.homes, range.home);
    if (range.pieces[0].bits < 32 && range.pieces[0].location_bit != 0) {
      add_once(details, range.place);
    } else {
      std::ranges::transform(range.pieces, std::back_inserter(locations),
                             &program::Piece::location);
    }
    if (!range.relative.empty()) add_once(reasons, "rewritten as " + range.relative);
  }
  for (const Storage storage : storages)
    add_once(reasons,
             why(storage, by_storage[storage], values, variable, storage == storages.front()));
  if (by_storage.contains(Storage::immediate)) {
    variable.homes.push_back(Home::immediate);
    reasons.push_back(
        why(Storage::immediate, by_storage[Storage::immediate], values, variable, false));
  }
  if (!locations.empty())
    details.insert(details.begin(), listing_.names.list(std::move(locations)));
  variable.detail = fmt::format("{}", fmt::join(details, ", "));
  variable.why = fmt::format("{}", fmt::join(reasons, "; "));
}

}  // namespace clscope::frontend::homes
