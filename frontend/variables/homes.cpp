#include "frontend/variables/homes.h"

#include <fmt/core.h>

#include "frontend/homes/annotations.h"
#include "frontend/homes/summary.h"
#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

using program::Home;
using program::kNone;
using program::ObjectKind;
using program::Place;
using program::Variable;

// Such as "LDS 256..1279, all 32 banks".
std::string describe_lds(const program::MemoryObject& object, const program::Target& target) {
  const std::uint64_t last = object.offset + std::max<std::uint64_t>(object.size, 1) - 1;
  const std::uint64_t words = last / 4 - object.offset / 4 + 1;
  const std::uint32_t banks = target.lds_banks;
  const std::string range = fmt::format("LDS {}..{}", object.offset, last);
  if (words >= banks) return fmt::format("{}, all {} banks", range, banks);
  if (words == 1) return fmt::format("{}, bank {}", range, object.offset / 4 % banks);
  return fmt::format("{}, banks {}..{}", range, object.offset / 4 % banks, last / 4 % banks);
}

// Adds the homes that a variable has in memory, and what a pointer points into.
class MemoryHomes {
 public:
  MemoryHomes(const HomeEvidence& evidence, const program::Kernel& kernel,
              std::uint32_t last_position)
      : evidence_(evidence), kernel_(kernel), last_position_(last_position) {}

  // For the variable's parts that the optimiser left in memory. They stay there throughout.
  void add_objects(const SourceVariable& source, Variable& variable) const {
    for (const auto& [mark, marked] : llvm::enumerate(evidence_.marks.objects())) {
      const auto is_source = [&](const llvm::DIVariable* entry) {
        return llvm::is_contained(source.entries, entry);
      };
      if (marked.kernel != kernel_.name || llvm::none_of(marked.variables, is_source)) continue;
      const std::uint32_t object = evidence_.translation.object_of_mark.lookup_or(mark, kNone);
      if (object == kNone) continue;
      variable.object = object;
      add(place_of_object(marked, object), object, variable);
    }
    if (variable.homes.empty() && source.own_space) {
      const Place place = place_of_global(source, variable);
      add(place, variable.object, variable);
    }
  }

  // For a pointer, also says where the memory that it points to is.
  void add_pointee(const SourceVariable& source, Variable& variable) const {
    const std::uint32_t object = object_pointed_to(source);
    Place pointee{Home::vram};
    if (object != kNone) {
      variable.object = object;
      pointee = evidence_.objects[object];
    } else if (source.pointee_space == kLocal && !evidence_.target.local_in_video_memory) {
      pointee.home = Home::lds;
    } else if (source.pointee_space == kPrivate) {
      pointee.home = kernel_.private_bytes > 0 && !evidence_.target.is_vliw ? Home::unknown
                                                                            : Home::vector_register;
    } else if (source.pointee_space == kGeneric) {
      pointee.home = Home::unknown;
    }
    variable.points_to = pointee.home;
    if (pointee.home == Home::lds) variable.why += "; it points into the LDS";
    if (pointee.home == Home::gds) variable.why += "; it points into the GDS";
    if (pointee.home == Home::vram) variable.why += "; it points into video memory";
    if (!pointee.reason.empty())
      variable.why += (pointee.home == Home::vram ? ": " : "; ") + pointee.reason;
  }

 private:
  template <class Predicate>
  std::uint32_t object_where(Predicate matches) const {
    const auto found = llvm::find_if(kernel_.objects, matches);
    return found != kernel_.objects.end() ? found - kernel_.objects.begin() : kNone;
  }

  void add(const Place& place, std::uint32_t object, Variable& variable) const {
    const auto append = [](std::string& text, const char* joint, const std::string& more) {
      if (text.find(more) == std::string::npos) text += (text.empty() ? "" : joint) + more;
    };
    if (!llvm::is_contained(variable.homes, place.home)) variable.homes.push_back(place.home);
    append(variable.detail, ", ", place.detail);
    append(variable.why, "; ", place.reason);
    if (object == kNone || place.home == Home::optimized_out) return;
    variable.ranges.push_back({.to = last_position_,
                               .home = place.home,
                               .place = place.detail,
                               .start = place.start,
                               .object = object});
  }

  Place place_of_object(const MarkedObject& marked, std::uint32_t object) const {
    Place place = evidence_.objects[object];
    const auto is_filled_directly = [&](const program::Access& access) {
      return access.object == object && access.is_direct_to_lds;
    };
    if (marked.is_in_gds) {
      place.detail = fmt::format("GDS {}..{}", marked.offset, marked.offset + marked.size - 1);
      place.reason =
          "__gds memory is the global data share: one copy on the chip, which all groups of the "
          "launch see";
    } else if (place.home == Home::lds) {
      place.detail = describe_lds(kernel_.objects[object], evidence_.target);
      place.reason = marked.is_local ? "__local memory is the LDS, on the compute unit itself, "
                                       "with one copy for each work-group"
                                     : "indexed at run time and too large for registers, but the "
                                       "LDS had room for a copy for each work-item";
      if (llvm::any_of(kernel_.code.accesses, is_filled_directly))
        place.reason +=
            "; async_work_group_copy fetches into it direct from memory, bypassing the registers";
    } else if (place.home == Home::scratch && !evidence_.is_optimised) {
      place.reason = "-cl-opt-disable keeps every variable in scratch, which is video memory";
    } else if (place.home == Home::scratch && place.reason.empty()) {
      place.reason = fmt::format(
          "{}, so in scratch, which is video memory, with the lanes interleaved word by word; {}",
          marked.is_indexed_at_run_time ? "indexed at run time and too large for registers"
                                        : "its address is needed, or it is volatile",
          marked.is_indexed_at_run_time
              ? "constant indices, as from unrolling, or a smaller array would keep it in registers"
              : "a plain variable would stay in registers");
    }
    return place;
  }

  // For a variable outside private memory that has no marked object: program-scope data, or one
  // that the optimiser removed.
  Place place_of_global(const SourceVariable& source, Variable& variable) const {
    variable.object = object_where([&](const program::MemoryObject& object) {
      return object.kind == ObjectKind::program_data && object.name == variable.name;
    });
    if (variable.object != kNone) return evidence_.objects[variable.object];
    if (source.own_space != kConstant)
      return {.home = Home::optimized_out,
              .reason = "nothing ever reads it back, so it takes no memory"};
    if (!source.has_ir_global && variable.type.ends_with(']'))
      return {.home = Home::optimized_out, .reason = "this kernel never reads it"};
    return {
        .home = Home::immediate,
        .reason = "its value is known when compiling, so any use of it is part of an instruction"};
  }

  std::uint32_t object_pointed_to(const SourceVariable& source) const {
    PointerOrigin origin = evidence_.origins.lookup(source.entries.back());
    if (source.parameter != kNone) origin.parameter = source.parameter;
    for (const auto& [mark, marked] : llvm::enumerate(evidence_.marks.objects())) {
      if (marked.kernel == kernel_.name && !origin.holder.empty() &&
          marked.source_holder == origin.holder) {
        return evidence_.translation.object_of_mark.lookup_or(mark, kNone);
      }
    }
    return object_where([&](const program::MemoryObject& object) {
      if (object.kind == ObjectKind::program_data) return object.name == origin.holder;
      return object.kind == ObjectKind::parameter && object.index == origin.parameter;
    });
  }

  const HomeEvidence& evidence_;
  const program::Kernel& kernel_;
  std::uint32_t last_position_;
};

}  // namespace

void find_homes(const std::vector<SourceVariable>& variables, const HomeEvidence& evidence,
                program::Kernel& kernel) {
  const homes::Listing listing{kernel, evidence.target, evidence.holdings};
  const std::uint32_t last_position = std::max<std::size_t>(listing.instructions.size(), 1) - 1;
  homes::ValueIndex index(kernel, evidence.values.code, evidence.holdings.pieces);
  std::vector<homes::FoundRanges> found =
      homes::find_ranges(evidence.values.variables, index, listing.names, last_position);
  const homes::Summariser summariser(listing);
  const MemoryHomes memory(evidence, kernel, last_position);
  for (const auto& [number, source] : llvm::enumerate(variables)) {
    homes::VariableValues values = evidence.values.variables[number];
    values.is_address_of_object = evidence.origins.lookup(source.entries.back()).is_fixed;
    values.is_indexed = llvm::any_of(evidence.values.indexing[number], [&](Tag tag) {
      return evidence.holdings.indexing_tags.contains(tag);
    });
    Variable variable = source.variable;
    const bool is_in_registers = llvm::any_of(
        found[number].ranges, [](const program::HomeRange& each) { return !each.pieces.empty(); });
    if (!is_in_registers) memory.add_objects(source, variable);
    if (variable.homes.empty()) summariser.summarise(values, std::move(found[number]), variable);
    if (is_in_registers) memory.add_objects(source, variable);
    if (source.pointee_space) memory.add_pointee(source, variable);
    kernel.variables.push_back(std::move(variable));
  }
  homes::annotate(listing);
}

}  // namespace clscope::frontend
