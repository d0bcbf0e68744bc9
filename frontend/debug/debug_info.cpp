#include "frontend/debug/debug_info.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include <map>

#include "frontend/checks/markers.h"
#include "frontend/debug/source_types.h"
#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

class KernelDescriber {
 public:
  explicit KernelDescriber(program::Kernel& kernel)
      : kernel_(kernel), info_(kernel.debug), sites_(kernel.code.sites), types_(info_.types) {
    info_.scopes.emplace_back();
  }

  void add_statement(const llvm::CallBase& marker, program::BlockId block) {
    const llvm::DILocation* location = marker.getDebugLoc().get();
    blocks_[&marker] = block;
    info_.statements.push_back(
        {block, sites_.site_of(location), scope_of(location->getScope(), location->getInlinedAt()),
         static_cast<program::StatementKind>(argument_of(marker, 0)), argument_of(marker, 1) != 0});
  }

  void add_variable(const Translation::MarkedVariable& marked) {
    const auto* source = llvm::cast<llvm::DIVariable>(marked.marker->getMetadata(kMarkerDetail));
    program::ScopedVariable variable{source->getName().str(), types_.id_of(source->getType()),
                                     source->getLine()};
    const auto* local = llvm::dyn_cast<llvm::DILocalVariable>(source);
    if (local == nullptr) return add_global(*source, std::move(variable), marked);
    const llvm::Value* slot = marked.marker->getArgOperand(0)->stripPointerCasts();
    if (!marked.address || slot->getType()->getPointerAddressSpace() != kPrivate) return;
    variable.offset = *marked.address;
    // A line may have several calls, so each result is named after the statement that follows it.
    if (variable.name == program::kReturnedValue)
      variable.name += std::to_string(blocks_.lookup(marked.marker->getPrevNode()));
    variable.is_parameter = local->isParameter();
    const auto* own = llvm::dyn_cast<llvm::AllocaInst>(slot);
    if (own != nullptr && own->getAllocatedType()->isPointerTy() &&
        own->getAllocatedType()->getPointerAddressSpace() == kConstant) {
      info_.types.push_back(info_.types[variable.type]);
      info_.types.back().space = program::Space::constant;
      variable.type = info_.types.size() - 1;
    }
    const program::ScopeId scope =
        scope_of(local->getScope(), marked.marker->getDebugLoc().getInlinedAt());
    if (variable.is_parameter && info_.scopes[scope].caller == program::kNone &&
        argument_of(*marked.marker, 1) != 0 && !kernel_.is_block)
      variable.argument = local->getArg() - 1;
    info_.scopes[scope].variables.push_back(std::move(variable));
  }

  // An expression may name an enumerator, or cast to a type that no variable has.
  void add_named_types(const llvm::Module& module) {
    for (const llvm::DICompileUnit* unit : module.debug_compile_units()) {
      for (const llvm::DICompositeType* type : unit->getEnumTypes()) types_.id_of(type);
      for (const llvm::DIScope* type : unit->getRetainedTypes())
        types_.id_of(llvm::dyn_cast<llvm::DIType>(type));
    }
  }

 private:
  static std::uint64_t argument_of(const llvm::CallBase& marker, unsigned index) {
    return llvm::cast<llvm::ConstantInt>(marker.getArgOperand(index))->getZExtValue();
  }

  // It goes into each call of the function that declares it.
  void add_global(const llvm::DIVariable& source, program::ScopedVariable variable,
                  const Translation::MarkedVariable& marked) {
    variable.object = marked.object;
    // A variable of the GDS has become its address by now.
    for (const auto& [index, object] : llvm::enumerate(kernel_.objects)) {
      if (object.kind == program::ObjectKind::gds && object.name == variable.name)
        variable.object = index;
    }
    if (variable.object == program::kNone) return;
    const auto* scope = llvm::dyn_cast_or_null<llvm::DILocalScope>(source.getScope());
    if (scope == nullptr) return info_.scopes[0].variables.push_back(std::move(variable));
    for (const auto& [key, id] : scopes_) {
      if (key.first == scope) info_.scopes[id].variables.push_back(variable);
    }
  }

  program::ScopeId scope_of(const llvm::DILocalScope* scope, const llvm::DILocation* call) {
    scope = scope->getNonLexicalBlockFileScope();
    if (const auto known = scopes_.find({scope, call}); known != scopes_.end())
      return known->second;
    program::Scope made{.parent = 0};
    if (const auto* block = llvm::dyn_cast<llvm::DILexicalBlockBase>(scope))
      made.parent = scope_of(block->getScope(), call);
    // A kernel's body is inlined too, into its stub.
    if (call != nullptr && call->getInlinedAt() != nullptr) {
      made.caller = scope_of(call->getScope(), call->getInlinedAt());
      made.call = sites_.site_of(call);
    }
    info_.scopes.push_back(std::move(made));
    return scopes_[{scope, call}] = info_.scopes.size() - 1;
  }

  program::Kernel& kernel_;
  program::DebugInfo& info_;
  SiteFinder sites_;
  SourceTypes types_;
  llvm::DenseMap<const llvm::Instruction*, program::BlockId> blocks_;  // That each marker starts.
  llvm::DenseMap<std::pair<const llvm::DILocalScope*, const llvm::DILocation*>, program::ScopeId>
      scopes_;
};

std::pair<unsigned, unsigned> place_in_source(const Translation::MarkedVariable& marked) {
  const auto* source = llvm::cast<llvm::DIVariable>(marked.marker->getMetadata(kMarkerDetail));
  const auto* local = llvm::dyn_cast<llvm::DILocalVariable>(source);
  return {source->getLine(), local != nullptr && local->isParameter() ? local->getArg() : ~0U};
}

void add_macros(llvm::DIMacroNodeArray nodes, std::vector<program::Macro>& macros) {
  for (const llvm::DIMacroNode* node : nodes) {
    if (const auto* file = llvm::dyn_cast<llvm::DIMacroFile>(node)) {
      add_macros(file->getElements(), macros);
    } else if (node->getMacinfoType() == llvm::dwarf::DW_MACINFO_define) {
      const auto* macro = llvm::cast<llvm::DIMacro>(node);
      macros.push_back({macro->getName().str(), macro->getValue().str()});
    }
  }
}

}  // namespace

void describe_for_debugger(const Translation& translation, program::Kernel& kernel) {
  KernelDescriber describer(kernel);
  for (const auto& [marker, block] : translation.statements)
    describer.add_statement(*marker, block);
  std::multimap<std::pair<unsigned, unsigned>, const Translation::MarkedVariable*> variables;
  for (const Translation::MarkedVariable& variable : translation.variables)
    variables.emplace(place_in_source(variable), &variable);
  for (const auto& [place, variable] : variables) describer.add_variable(*variable);
  describer.add_named_types(*translation.statements.front().first->getModule());
}

std::vector<program::Macro> list_macros(const llvm::Module& module) {
  std::vector<program::Macro> macros;
  for (const llvm::DICompileUnit* unit : module.debug_compile_units())
    add_macros(unit->getMacros(), macros);
  return macros;
}

}  // namespace clscope::frontend
