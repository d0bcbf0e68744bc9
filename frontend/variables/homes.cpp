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
  explicit HomeFinder(const HomeEvidence& evidence)
      : evidence_(evidence), kernel_(evidence.kernel) {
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
    variable.why = explain_value(source, places, evidence_.target);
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

  // Adds the places of the variable's parts that the optimiser left in memory.
  void add_objects(const SourceVariable& source, Variable& variable, Places& places) const {
    for (const auto& [mark, marked] : llvm::enumerate(evidence_.marks.objects())) {
      const auto is_source = [&](const llvm::DIVariable* entry) {
        return llvm::is_contained(source.entries, entry);
      };
      if (marked.kernel != kernel_.name || llvm::none_of(marked.variables, is_source)) continue;
      const std::uint32_t object = evidence_.translation.object_of_mark.lookup_or(mark, kNone);
      if (object != kNone) {
        variable.object = object;
        places.push_back(place_of_object(marked, object));
      } else if (!marked.is_local) {
        llvm::append_range(places, places_of_promoted(marked));
      }
    }
  }

  Place place_of_object(const MarkedObject& marked, std::uint32_t object) const {
    Place place = evidence_.locations.by_object[object];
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

  // The back end has promoted this array to one long vector. Its places are those of the
  // insertelement and extractelement instructions at the source locations of its accesses.
  Places places_of_promoted(const MarkedObject& marked) const {
    Places places;
    bool is_indexed = false;
    for (const llvm::DILocation* site : marked.access_sites) {
      const auto tags = evidence_.trace.by_site.find(site_of(*site));
      if (tags == evidence_.trace.by_site.end()) continue;
      for (const Tag tag : tags->second) {
        const ValueFlow& flow = evidence_.trace.flow.at(tag);
        is_indexed = is_indexed || evidence_.locations.indexes_registers.contains(tag);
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

  // For a variable outside private memory that has no marked object: program-scope data, or one
  // that the optimiser removed.
  Place place_of_global(const SourceVariable& source, Variable& variable) const {
    variable.object = object_where([&](const program::MemoryObject& object) {
      return object.kind == ObjectKind::program_data && object.name == variable.name;
    });
    if (variable.object != kNone) return evidence_.locations.by_object[variable.object];
    if (source.own_space != kConstant)
      return {.home = Home::optimized_out,
              .reason = "nothing ever reads it back, so it takes no memory"};
    if (!source.has_ir_global && variable.type.ends_with(']'))
      return {.home = Home::optimized_out, .reason = "this kernel never reads it"};
    return {
        .home = Home::immediate,
        .reason = "its value is known when compiling, so any use of it is part of an instruction"};
  }

  void add_argument_words(std::uint32_t offset, std::uint32_t bytes, Places& places) const {
    const auto& words = evidence_.locations.by_argument_offset;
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

  // Adds the places of one tagged value. A phi or a cast may have no machine instruction, and is
  // then wherever its operands are.
  void add_places(Tag tag, llvm::DenseSet<Tag>& seen, Places& places) const {
    if (!seen.insert(tag).second) return;
    const std::size_t before = places.size();
    for (const program::ValueId value : evidence_.translation.values.lookup(tag)) {
      if (const auto offset = argument_offsets_.find(value); offset != argument_offsets_.end()) {
        add_argument_words(offset->second,
                           kernel_.code.values[value].width == program::Width::b64 ? 8 : 4, places);
      }
    }
    if (places.size() > before) return;
    if (const auto found = evidence_.locations.by_tag.find(tag);
        found != evidence_.locations.by_tag.end()) {
      llvm::append_range(places, found->second);
      return;
    }
    const auto flow = evidence_.trace.flow.find(tag);
    if (flow == evidence_.trace.flow.end()) return;
    for (const Tag operand : flow->second.operands) add_places(operand, seen, places);
    for (const std::uint32_t parameter : flow->second.parameters) add_parameter(parameter, places);
  }

  // The places of the nearest users that have any. The back end often folds an operation into its
  // user, as a product into a multiply-add.
  Places places_of_users(Tags tags) const {
    Places places;
    llvm::DenseSet<Tag> seen(tags.begin(), tags.end());
    for (int distance = 0; distance < 4 && places.empty(); ++distance) {
      Tags users;
      for (const Tag tag : tags) {
        for (const Tag user : evidence_.trace.flow.lookup(tag).users) {
          if (!seen.insert(user).second) continue;
          users.push_back(user);
          llvm::append_range(places, evidence_.locations.by_tag.lookup(user));
        }
      }
      tags = users;
    }
    return places;
  }

  VariableValues values_of(const SourceVariable& source) const {
    VariableValues all;
    for (const llvm::DIVariable* entry : source.entries) {
      const VariableValues values = evidence_.trace.variables.lookup(entry);
      all.values.append(values.values);
      all.parameters.append(values.parameters);
      llvm::append_range(all.constants, values.constants);
      all.is_derived |= values.is_derived;
      all.was_used |= values.was_used;
      all.is_address_of_object |= values.is_address_of_object;
    }
    if (source.parameter != kNone) all.parameters = {source.parameter};
    // If the variable has no value left, an instruction may remain of an expression that was
    // assigned to it.
    for (const ExpressionSite& site :
         all.values.empty() ? source.assigned_from : std::vector<ExpressionSite>()) {
      const auto surviving = evidence_.trace.by_site.find(site);
      if (surviving != evidence_.trace.by_site.end())
        all.values.push_back(surviving->second.back());
    }
    return all;
  }

  Places places_of_value(const SourceVariable& source) const {
    const VariableValues values = values_of(source);
    Places places;
    for (const std::uint32_t parameter : values.parameters) add_parameter(parameter, places);
    for (const llvm::DIVariable* entry : source.entries)
      llvm::append_range(places, evidence_.locations.by_variable.lookup(entry));
    Places by_tags;
    llvm::DenseSet<Tag> seen;
    for (const Tag tag : values.values) add_places(tag, seen, by_tags);
    // When the back end reassociates a sum, the debug value can be left on its uniform term. A
    // value that differs between lanes cannot be in a scalar register, so such places are dropped.
    const auto needs_lanes = [&](Tag tag) {
      return llvm::all_of(evidence_.translation.values.lookup(tag),
                          [&](program::ValueId value) {
                            return differs_by_lane_.contains(value) &&
                                   kernel_.code.values[value].width != program::Width::b1;
                          }) &&
             evidence_.translation.values.contains(tag);
    };
    if (!values.values.empty() && llvm::all_of(values.values, needs_lanes) &&
        !source.variable.type.ends_with("bool")) {
      for (Places* list : {&places, &by_tags})
        llvm::erase_if(*list,
                       [](const Place& place) { return place.home == Home::scalar_register; });
    }
    // The back end's debug values are exact, so they are preferred to tags. But they miss most
    // spills.
    const bool has_debug_values = !places.empty() && !evidence_.target.is_vliw;
    for (const Place& place : by_tags) {
      if (!has_debug_values || place.home == Home::scratch) places.push_back(place);
    }
    if (!places.empty()) return places;
    return {place_of_absent(source, values)};
  }

  // Explains a variable that no register or memory was found to hold.
  Place place_of_absent(const SourceVariable& source, const VariableValues& values) const {
    const auto is_computed = [&](Tag tag) {
      const auto made = evidence_.translation.values.lookup(tag);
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
    PointerOrigin origin = evidence_.trace.origins.lookup(source.entries.back());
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

  // For a pointer, also says where the memory that it points to is.
  void add_pointee(const SourceVariable& source, Variable& variable) const {
    const std::uint32_t object = object_pointed_to(source);
    Place pointee{Home::vram};
    if (object != kNone) {
      variable.object = object;
      pointee = evidence_.locations.by_object[object];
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

  const HomeEvidence& evidence_;
  const program::Kernel& kernel_;
  llvm::DenseMap<program::ValueId, std::uint32_t> argument_offsets_;
  // Values computed from the local id. Others may differ between lanes too: phis are not followed.
  llvm::DenseSet<program::ValueId> differs_by_lane_;
};

}  // namespace

std::vector<Variable> find_homes(const std::vector<SourceVariable>& variables,
                                 const HomeEvidence& evidence) {
  const HomeFinder finder(evidence);
  std::vector<Variable> found;
  found.reserve(variables.size());
  for (const SourceVariable& source : variables) found.push_back(finder.find(source));
  return found;
}

}  // namespace clscope::frontend
