#include "frontend/variables/homes.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "frontend/ir_support.h"
#include "frontend/variables/wording.h"
#include "program/wave_builder.h"

namespace clscope::frontend {
namespace {

using program::Home;
using program::kNone;
using program::ObjectKind;
using program::Place;
using program::Variable;

class HomeFinder {
 public:
  explicit HomeFinder(const Evidence& evidence) : known_(evidence), kernel_(evidence.kernel) {
    for (const program::Block& block : kernel_.code.blocks) {
      for (const program::Instruction& instruction : block.instructions) {
        if (instruction.op == program::Op::argument)
          argument_offsets_[instruction.result] = instruction.immediate;
        const auto differs = [&](program::ValueId operand) {
          return differs_by_lane_.contains(operand);
        };
        const bool inherits =
            !crosses_lanes(instruction.op) && llvm::any_of(instruction.operands, differs);
        if (instruction.result != kNone && (inherits || instruction.op == program::Op::local_id))
          differs_by_lane_.insert(instruction.result);
      }
    }
  }

  Variable find(const SourceVariable& source) const {
    Variable variable = source.variable;
    Places places;
    add_objects(source, variable, places);
    if (places.empty() && source.own_space) places.push_back(place_of_global(source, variable));
    if (places.empty()) places = places_of_value(source);
    for (const Place& place : places) {
      if (!llvm::is_contained(variable.homes, place.home)) variable.homes.push_back(place.home);
      llvm::append_range(variable.registers, place.registers);
    }
    variable.detail = describe_places(places);
    variable.why = explain_value(source, places, known_.target);
    if (variable.object != kNone && !places.front().reason.empty())
      variable.why = places.front().reason;
    if (source.pointee_space) add_pointee(source, variable);
    return variable;
  }

 private:
  template <class Predicate>
  std::uint32_t object_where(Predicate matches) const {
    const auto found = llvm::find_if(kernel_.objects, matches);
    return found != kernel_.objects.end() ? found - kernel_.objects.begin() : kNone;
  }

  // The parts of the variable that were still in memory after optimising.
  void add_objects(const SourceVariable& source, Variable& variable, Places& places) const {
    for (const auto& [mark, marked] : llvm::enumerate(known_.marks.objects())) {
      const auto is_source = [&](const llvm::DIVariable* entry) {
        return llvm::is_contained(source.entries, entry);
      };
      if (marked.kernel != kernel_.name || llvm::none_of(marked.variables, is_source)) continue;
      const std::uint32_t object = known_.translation.object_of_mark.lookup_or(mark, kNone);
      if (object != kNone) {
        variable.object = object;
        places.push_back(place_of_object(marked, object));
      } else if (!marked.is_local) {
        llvm::append_range(places, places_of_promoted(marked));
      }
    }
  }

  Place place_of_object(const MarkedObject& marked, std::uint32_t object) const {
    Place place = known_.locations.by_object[object];
    const auto is_filled_directly = [&](const program::Access& access) {
      return access.object == object && access.is_direct_to_lds;
    };
    if (marked.is_in_gds) {
      place = {Home::gds,
               fmt::format("GDS {}..{}", marked.offset, marked.offset + marked.size - 1),
               {},
               {},
               "__gds memory is the global data share: one copy on the chip, which all groups of "
               "the launch see"};
    } else if (place.home == Home::lds) {
      place.detail = describe_lds(kernel_.objects[object], known_.target);
      place.reason = marked.is_local ? "__local memory is the LDS, on the compute unit itself, "
                                       "with one copy for each work-group"
                                     : "indexed at run time and too large for registers, but the "
                                       "LDS had room for a copy for each work-item";
      if (llvm::any_of(kernel_.code.accesses, is_filled_directly))
        place.reason +=
            "; async_work_group_copy fetches into it direct from memory, bypassing the registers";
    } else if (place.home == Home::scratch && !known_.is_optimised) {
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

  // An array that the back end turned into one long vector.
  Places places_of_promoted(const MarkedObject& marked) const {
    Places places;
    bool is_indexed = false;
    for (const llvm::DILocation* site : marked.access_sites) {
      const auto tags = known_.trace.by_site.find(site_of(*site));
      if (tags == known_.trace.by_site.end()) continue;
      for (const Tag tag : tags->second) {
        const ValueFlow& flow = known_.trace.flow.at(tag);
        is_indexed = is_indexed || known_.locations.indexes_registers.contains(tag);
        if (!flow.is_indexed) continue;
        llvm::DenseSet<Tag> seen;
        if (!flow.operands.empty()) add_places(flow.operands.front(), seen, places);
        add_places(tag, seen, places);
      }
    }
    llvm::erase_if(places, [](const Place& place) {
      return !place.registers.empty() && place.registers[0].file == program::RegisterFile::special;
    });
    if (llvm::any_of(places,
                     [](const Place& place) { return place.home == Home::vector_register; })) {
      llvm::erase_if(places,
                     [](const Place& place) { return place.home == Home::scalar_register; });
    }
    for (Place& place : places) {
      if (place.home == Home::scratch) continue;
      if (is_indexed) place.home = Home::indexed_registers;
      place.reason = is_indexed ? "indexed at run time but small enough for registers, which the "
                                  "instruction addresses through an index register"
                                : "indexed at run time but small enough for registers; a chain of "
                                  "compares and selects picks the element";
    }
    return places;
  }

  Place place_of_global(const SourceVariable& source, Variable& variable) const {
    variable.object = object_where([&](const program::MemoryObject& object) {
      return object.kind == ObjectKind::program_data && object.name == variable.name;
    });
    if (variable.object != kNone) return known_.locations.by_object[variable.object];
    if (source.own_space != kConstant)
      return {.home = Home::optimized_out,
              .reason = "nothing ever reads it back, so it takes no memory"};
    if (source.global_name.empty() && variable.type.ends_with(']'))
      return {.home = Home::optimized_out, .reason = "this kernel never reads it"};
    return {
        .home = Home::immediate,
        .reason = "its value is known when compiling, so any use of it is part of an instruction"};
  }

  void add_argument_words(std::uint32_t offset, std::uint32_t bytes, Places& places) const {
    const auto& words = known_.locations.by_argument_offset;
    for (auto word = words.lower_bound(offset / 4 * 4);
         word != words.end() && word->first < offset + bytes; ++word) {
      llvm::append_range(places, word->second);
    }
  }

  void add_parameter(std::uint32_t index, Places& places) const {
    const program::Parameter& parameter = kernel_.parameters.at(index);
    add_argument_words(parameter.offset, parameter.size, places);
    if (parameter.descriptor_offset != kNone)
      add_argument_words(parameter.descriptor_offset, 32, places);
  }

  // A value that no instruction computes is wherever the values that it passes on are.
  void add_places(Tag tag, llvm::DenseSet<Tag>& seen, Places& places) const {
    if (!seen.insert(tag).second) return;
    const std::size_t before = places.size();
    for (const program::ValueId value : known_.translation.values.lookup(tag)) {
      if (const auto offset = argument_offsets_.find(value); offset != argument_offsets_.end()) {
        add_argument_words(offset->second,
                           kernel_.code.values[value].width == program::Width::b64 ? 8 : 4, places);
      }
    }
    if (places.size() > before) return;
    if (const auto found = known_.locations.by_tag.find(tag);
        found != known_.locations.by_tag.end()) {
      llvm::append_range(places, found->second);
      return;
    }
    const auto flow = known_.trace.flow.find(tag);
    if (flow == known_.trace.flow.end()) return;
    for (const Tag operand : flow->second.operands) add_places(operand, seen, places);
    for (const std::uint32_t parameter : flow->second.parameters) add_parameter(parameter, places);
  }

  // The back end often merges an operation into its user, as a product into a multiply-add.
  Places places_of_users(Tags tags) const {
    Places places;
    llvm::DenseSet<Tag> seen(tags.begin(), tags.end());
    for (int distance = 0; distance < 4 && places.empty(); ++distance) {
      Tags users;
      for (const Tag tag : tags) {
        for (const Tag user : known_.trace.flow.lookup(tag).users) {
          if (!seen.insert(user).second) continue;
          users.push_back(user);
          llvm::append_range(places, known_.locations.by_tag.lookup(user));
        }
      }
      tags = users;
    }
    return places;
  }

  VariableValues values_of(const SourceVariable& source) const {
    VariableValues all;
    for (const llvm::DIVariable* entry : source.entries) {
      const VariableValues values = known_.trace.variables.lookup(entry);
      all.values.append(values.values);
      all.parameters.append(values.parameters);
      llvm::append_range(all.constants, values.constants);
      all.is_derived |= values.is_derived;
      all.was_used |= values.was_used;
      all.is_address_of_object |= values.is_address_of_object;
    }
    if (source.parameter != kNone) all.parameters = {source.parameter};
    // The optimiser may have lost the variable and kept the expression that was assigned to it.
    for (const Site& site : all.values.empty() ? source.assigned_from : std::vector<Site>()) {
      const auto surviving = known_.trace.by_site.find(site);
      if (surviving != known_.trace.by_site.end()) all.values.push_back(surviving->second.back());
    }
    return all;
  }

  Places places_of_value(const SourceVariable& source) const {
    const VariableValues values = values_of(source);
    Places places;
    for (const std::uint32_t parameter : values.parameters) add_parameter(parameter, places);
    for (const llvm::DIVariable* entry : source.entries)
      llvm::append_range(places, known_.locations.by_variable.lookup(entry));
    Places by_tags;
    llvm::DenseSet<Tag> seen;
    for (const Tag tag : values.values) add_places(tag, seen, by_tags);
    // When the back end regroups a sum, its debug value can be left on the part that lanes share.
    const auto needs_lanes = [&](Tag tag) {
      return llvm::all_of(known_.translation.values.lookup(tag),
                          [&](program::ValueId value) {
                            return differs_by_lane_.contains(value) &&
                                   kernel_.code.values[value].width != program::Width::b1;
                          }) &&
             known_.translation.values.contains(tag);
    };
    if (!values.values.empty() && llvm::all_of(values.values, needs_lanes) &&
        !source.variable.type.ends_with("bool")) {
      for (Places* list : {&places, &by_tags})
        llvm::erase_if(*list,
                       [](const Place& place) { return place.home == Home::scalar_register; });
    }
    // Debug values are exact where there are any, but they miss most spills.
    const bool has_debug_values = !places.empty() && !known_.target.is_vliw;
    for (const Place& place : by_tags) {
      if (!has_debug_values || place.home == Home::scratch) places.push_back(place);
    }
    if (!places.empty()) return places;
    return {place_of_absent(source, values)};
  }

  Place place_of_absent(const SourceVariable& source, const VariableValues& values) const {
    const auto is_computed = [&](Tag tag) {
      const auto made = known_.translation.values.lookup(tag);
      return llvm::any_of(
          made, [&](program::ValueId value) { return !kernel_.code.values[value].is_constant; });
    };
    if (llvm::any_of(values.values, is_computed)) {
      const Places users = places_of_users(values.values);
      if (users.empty())
        return {
            .home = Home::unknown,
            .reason = "the kernel computes it, but it could not be traced into the machine code"};
      Place place = users.front();
      place.detail = "within " + place.detail;
      place.reason =
          "merged into the instruction that uses it, so it exists only on the way to that "
          "instruction's result";
      return place;
    }
    if (values.is_address_of_object) {
      return {.home = Home::immediate,
              .reason =
                  "this address is known when compiling, so it is part of the instructions that "
                  "use it"};
    }
    if (!values.constants.empty() || !values.values.empty()) {
      if (values.constants.size() <= 1) return {Home::immediate, llvm::join(values.constants, "")};
      return {Home::immediate,
              values.constants.front() + " .. " + values.constants.back(),
              {},
              {},
              "each of its values is known when compiling, as in an unrolled loop, so it is part "
              "of the instructions that use it"};
    }
    if (source.variable.is_argument)
      return {.home = Home::optimized_out, .reason = "the kernel never reads this argument"};
    if (values.is_derived && values.was_used)
      return {
          .home = Home::optimized_out,
          .reason = "never computed: the code works directly with the values that it is made from"};
    if (!values.was_used) return {.home = Home::optimized_out, .reason = "nothing uses its value"};
    return {.home = Home::optimized_out,
            .reason =
                "never computed: its code cannot run, or the optimiser regrouped the arithmetic "
                "and reaches the result without it"};
  }

  std::uint32_t object_pointed_to(const SourceVariable& source) const {
    PointerOrigin origin = known_.trace.origins.lookup(source.entries.back());
    if (source.parameter != kNone) origin.parameter = source.parameter;
    for (const auto& [mark, marked] : llvm::enumerate(known_.marks.objects())) {
      if (marked.kernel == kernel_.name && !origin.holder.empty() &&
          marked.source_holder == origin.holder) {
        return known_.translation.object_of_mark.lookup_or(mark, kNone);
      }
    }
    return object_where([&](const program::MemoryObject& object) {
      if (object.kind == ObjectKind::program_data) return object.name == origin.holder;
      return object.kind == ObjectKind::parameter && object.index == origin.parameter;
    });
  }

  void add_pointee(const SourceVariable& source, Variable& variable) const {
    const std::uint32_t object = object_pointed_to(source);
    Place pointee{Home::vram};
    if (object != kNone) {
      variable.object = object;
      pointee = known_.locations.by_object[object];
    } else if (source.pointee_space == kLocal && !known_.target.local_in_video_memory) {
      pointee.home = Home::lds;
    } else if (source.pointee_space == kPrivate) {
      pointee.home = kernel_.private_bytes > 0 && !known_.target.is_vliw ? Home::unknown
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

  const Evidence& known_;
  const program::Kernel& kernel_;
  llvm::DenseMap<program::ValueId, std::uint32_t> argument_offsets_;
  llvm::DenseSet<program::ValueId> differs_by_lane_;  // Some of those that do, at least.
};

}  // namespace

std::vector<Variable> find_homes(const std::vector<SourceVariable>& variables,
                                 const Evidence& evidence) {
  const HomeFinder finder(evidence);
  std::vector<Variable> found;
  found.reserve(variables.size());
  for (const SourceVariable& source : variables) found.push_back(finder.find(source));
  return found;
}

}  // namespace clscope::frontend
