#include "frontend/variables/values.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <set>

#include "frontend/ir_support.h"
#include "frontend/variables/recipe_values.h"
#include "frontend/variables/type_parts.h"

namespace clscope::frontend {
namespace {

using program::SiteId;

bool is_indexed_at_run_time(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(instruction) &&
         !llvm::isa<llvm::Constant>(instruction.getOperand(instruction.getNumOperands() - 1));
}

// Adds the other versions of an array that has become one long vector.
void add_versions(llvm::SetVector<const llvm::Value*>& vectors) {
  const auto add = [&](const llvm::Value* value) {
    if (llvm::isa<llvm::PHINode, llvm::InsertElementInst>(value) &&
        value->getType() == vectors[0]->getType())
      vectors.insert(value);
  };
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (std::size_t next = 0; next < vectors.size(); ++next) {
    const auto* version = llvm::dyn_cast<llvm::Instruction>(vectors[next]);
    if (version == nullptr) continue;
    llvm::for_each(version->operands(), add);
    llvm::for_each(version->users(), add);
  }
}

class ValueLister {
 public:
  ValueLister(const llvm::Function& function, const std::vector<SourceVariable>& variables,
              const Translation& translation, program::Kernel& kernel, KernelValues& listed)
      : function_(function),
        sources_(variables),
        kernel_(kernel),
        listed_(listed),
        recipes_(function, kernel, translation, listed.code),
        sites_(kernel.code.sites),
        type_parts_(variables.size()) {
    listed.variables.resize(variables.size());
    listed.indexing.resize(variables.size());
    for (const auto& [index, source] : llvm::enumerate(variables)) {
      for (const llvm::DIVariable* entry : source.entries) index_of_[entry] = index;
      if (!source.own_space) type_parts_[index] = parts_of(source.entries.back()->getType());
      if (source.parameter != kNone) add_argument(index);
    }
  }

  void add(const Assignment& assignment) {
    const auto found = index_of_.find(assignment.variable);
    if (found == index_of_.end()) return;
    const std::size_t index = found->second;
    homes::VariableValues& variable = listed_.variables[index];
    variable.is_used = variable.is_used || assignment.is_used;
    const auto fragment = assignment.expression->getFragmentInfo();
    const Target target{index, call_of(assignment, sources_[index]),
                        fragment ? fragment->OffsetInBits : 0, assignment.is_unoptimised,
                        columns_of(assignment, sources_[index])};
    const Lanes lanes = recipes_.lanes_of(assignment);
    const Recipe* recipe = assignment.operands.size() == 1 ? assignment.operands[0] : nullptr;
    if (assignment.is_used && llvm::count(lanes.values, kNone) == std::ssize(lanes.values))
      variable.has_lost_values = true;
    add_lanes(target, lanes);
    if (recipe == nullptr || recipe->loop == nullptr || !is_direct_value(*assignment.expression))
      return;
    for (const TypePart& part : type_parts_[index]) {
      if (part.first_bit == target.first_bit)
        llvm::append_range(values_of(target, part).counts_in, recipes_.loops_from(recipe->loop));
    }
  }

  // The back end has made the array one long vector, and dropped its debug records. It is known by
  // the source locations of its accesses.
  void add_promoted(const MarkedObject& marked) {
    std::set<ExpressionSite> accesses;
    for (const llvm::DILocation* site : marked.access_sites) accesses.insert(site_of(*site));
    llvm::SetVector<const llvm::Value*> vectors;
    std::vector<Tag> indexing;
    for (const llvm::Instruction* instruction : indexing_instructions()) {
      const llvm::Value* vector = instruction->getOperand(0);
      if (!accesses.contains(site_of(*instruction->getDebugLoc())) ||
          vector->getType()->getPrimitiveSizeInBits() != 8 * marked.size)
        continue;
      indexing.push_back(tag_of(*instruction));
      vectors.insert(vector);
      if (llvm::isa<llvm::InsertElementInst>(instruction)) vectors.insert(instruction);
    }
    add_versions(vectors);
    for (const auto& [entry, first_bit] : llvm::zip(marked.variables, marked.first_bits)) {
      const auto found = index_of_.find(entry);
      if (found == index_of_.end() || vectors.empty()) continue;
      listed_.variables[found->second].is_promoted = listed_.variables[found->second].is_used =
          true;
      llvm::append_range(listed_.indexing[found->second], indexing);
      for (const llvm::Value* vector : vectors)
        add_lanes({found->second, SiteId::none, first_bit}, recipes_.lanes_of(*vector));
    }
  }

 private:
  // Where some lanes go.
  struct Target {
    std::size_t variable = 0;
    SiteId call = SiteId::none;
    std::uint64_t first_bit = 0;
    bool is_early = false;
    std::size_t columns = 0;  // Tells apart the calls that share a line.
  };

  const std::vector<const llvm::Instruction*>& indexing_instructions() {
    if (indexing_) return *indexing_;
    indexing_.emplace();
    for (const llvm::Instruction& instruction : llvm::instructions(function_)) {
      if (is_indexed_at_run_time(instruction) && instruction.getDebugLoc())
        indexing_->push_back(&instruction);
    }
    return *indexing_;
  }

  // The kernel's own body is inlined too, into a stub.
  SiteId call_of(const Assignment& assignment, const SourceVariable& source) {
    return source.variable.function == kernel_.name ? SiteId::none
                                                    : sites_.site_of(assignment.call);
  }

  std::size_t columns_of(const Assignment& assignment, const SourceVariable& source) const {
    std::size_t hash = 0;
    if (source.variable.function == kernel_.name) return hash;
    for (const llvm::DILocation* call = assignment.call; call != nullptr;
         call = call->getInlinedAt())
      hash = llvm::hash_combine(hash, call->getColumn());
    return hash;
  }

  homes::PartValues& values_of(const Target& target, const TypePart& part) {
    std::vector<homes::PartValues>& parts = listed_.variables[target.variable].parts;
    const auto [found, added] = part_at_.try_emplace(
        {target.variable, target.call, target.columns, part.name}, parts.size());
    if (added) parts.push_back({target.call, part.name, part.bits, part.number});
    return parts[found->second];
  }

  void add_value(const Target& target, const TypePart& part, ValueId value) {
    homes::PartValues& values = values_of(target, part);
    (target.is_early ? values.early_values : values.values).push_back(value);
  }

  void add_argument(std::size_t index) {
    const program::Parameter& parameter = kernel_.parameters[sources_[index].parameter];
    // The kernel knows an image by its descriptor, of which the first word stands for all.
    if (parameter.descriptor_offset != kNone)
      return add_value({index}, {}, recipes_.argument(8 * parameter.descriptor_offset, 32));
    for (const TypePart& part : type_parts_[index]) {
      add_value({index}, part,
                recipes_.argument(8 * parameter.offset + part.first_bit,
                                  std::min(part.bits, 8 * parameter.size)));
    }
  }

  // A lane may cover several parts, as after a struct is copied, or half of one. A b1 stands for a
  // whole bool, and a narrower value than a scalar variable is the variable, extended.
  void add_lanes(const Target& target, const Lanes& lanes) {
    const std::vector<TypePart>& parts = type_parts_[target.variable];
    for (const auto& [lane, value] : llvm::enumerate(lanes.values)) {
      if (value == kNone) continue;
      const std::uint64_t first = target.first_bit + lane * lanes.bits;
      auto part = llvm::partition_point(
          parts, [&](const TypePart& each) { return each.first_bit + each.bits <= first; });
      for (; part != parts.end() && part->first_bit < first + lanes.bits; ++part) {
        if (lanes.bits == 1 && part->number == homes::Number::boolean) {
          add_value(target, *part, value);
        } else if (part->first_bit >= first && part->first_bit + part->bits <= first + lanes.bits) {
          add_value(target, *part,
                    recipes_.field_of(value, lanes.bits, part->first_bit - first, part->bits));
        } else if (part->bits == 64 && lanes.bits == 32 && (first - part->first_bit) % 32 == 0) {
          const bool is_whole = part->number == homes::Number::pointer;
          const char* half = is_whole ? "" : first == part->first_bit ? ".lo" : ".hi";
          add_value(target, {part->name + half}, value);
        }
      }
    }
  }

  const llvm::Function& function_;
  const std::vector<SourceVariable>& sources_;
  program::Kernel& kernel_;
  KernelValues& listed_;
  RecipeValues recipes_;
  SiteFinder sites_;
  std::vector<std::vector<TypePart>> type_parts_;
  llvm::DenseMap<const llvm::DIVariable*, std::size_t> index_of_;
  std::map<std::tuple<std::size_t, SiteId, std::size_t, std::string>, std::size_t> part_at_;
  std::optional<std::vector<const llvm::Instruction*>> indexing_;
};

}  // namespace

KernelValues list_values(const llvm::Function& function,
                         const std::vector<SourceVariable>& variables, const Recipes& recipes,
                         const MemoryMarks& marks, const Translation& translation,
                         program::Kernel& kernel) {
  KernelValues listed{translation.unpruned};
  ValueLister lister(function, variables, translation, kernel, listed);
  for (const Assignment& assignment : recipes.assignments()) lister.add(assignment);
  for (const auto& [mark, marked] : llvm::enumerate(marks.objects())) {
    if (marked.kernel == kernel.name && !marked.is_local &&
        !translation.object_of_mark.contains(mark))
      lister.add_promoted(marked);
  }
  return listed;
}

}  // namespace clscope::frontend
