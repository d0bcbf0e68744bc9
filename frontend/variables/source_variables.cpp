#include "frontend/variables/source_variables.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "frontend/ir_support.h"
#include "frontend/opencl_c/symbol_names.h"

namespace clscope::frontend {
namespace {

namespace dwarf = llvm::dwarf;

std::string type_name(const llvm::DIType* type) {
  if (type == nullptr) return "void";
  if (const auto* derived = llvm::dyn_cast<llvm::DIDerivedType>(type)) {
    if (type->getTag() == dwarf::DW_TAG_typedef) return type->getName().str();
    std::string base = type_name(derived->getBaseType());
    if (type->getTag() == dwarf::DW_TAG_pointer_type) {
      // Clang describes an image, a sampler or an event as a pointer to a struct with a name such
      // as opencl_image2d_ro_t.
      llvm::StringRef opaque = base;
      if (!opaque.consume_front("struct opencl_")) return base + "*";
      return (opaque.starts_with("image") ? opaque.drop_back(5) + "_t" : opaque).str();
    }
    return type->getTag() == dwarf::DW_TAG_const_type && !base.ends_with('*') ? "const " + base
                                                                              : base;
  }
  const auto* composite = llvm::dyn_cast<llvm::DICompositeType>(type);
  if (composite == nullptr) return type->getName().str();
  if (type->getTag() != dwarf::DW_TAG_array_type) {
    const char* keyword = type->getTag() == dwarf::DW_TAG_union_type ? "union " : "struct ";
    return llvm::StringRef((type->getTag() == dwarf::DW_TAG_enumeration_type ? "enum " : keyword) +
                           type->getName().str())
        .trim()
        .str();
  }
  std::string name = type_name(composite->getBaseType());
  for (const llvm::DINode* dimension : composite->getElements()) {
    const auto* count = llvm::dyn_cast_if_present<llvm::ConstantInt*>(
        llvm::cast<llvm::DISubrange>(dimension)->getCount());
    const std::string size = count != nullptr ? std::to_string(count->getSExtValue()) : "";
    name += composite->isVector() ? size : "[" + size + "]";
  }
  return name;
}

std::string space_prefix(unsigned space) {
  switch (space) {
    case kGlobal: return "__global ";
    case kLocal: return "__local ";
    case kConstant: return "__constant ";
    default: return "";
  }
}

SourceVariable describe(const llvm::DIVariable& entry, llvm::Type* type,
                        const llvm::Function& kernel) {
  SourceVariable source{.entries = {&entry}};
  program::Variable& variable = source.variable;
  variable.name = entry.getName();
  variable.type = type_name(entry.getType());
  variable.line = entry.getLine();
  if (entry.getFilename() != kernel.getSubprogram()->getFilename())
    variable.file = entry.getFilename();
  if (const auto* scope = llvm::dyn_cast_or_null<llvm::DILocalScope>(entry.getScope())) {
    llvm::StringRef function = scope->getSubprogram()->getName();
    function.consume_front(kKernelBodyPrefix);
    variable.function = function;
  }
  if (type->isPointerTy() && variable.type != "sampler_t" && variable.type != "event_t") {
    source.pointee_space = type->getPointerAddressSpace();
    if (variable.type.ends_with('*')) variable.type.insert(0, space_prefix(*source.pointee_space));
  }
  return source;
}

llvm::SetVector<const llvm::Function*> functions_called_by(const llvm::Function& kernel) {
  llvm::SetVector<const llvm::Function*> functions;
  functions.insert(&kernel);
  for (std::size_t next = 0; next < functions.size(); ++next) {
    for (const llvm::Instruction& instruction : llvm::instructions(*functions[next])) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee != nullptr && !callee->isDeclaration()) functions.insert(callee);
    }
  }
  return functions;
}

std::vector<SourceVariable> locals_of(const llvm::Function& function,
                                      const llvm::Function& kernel) {
  std::vector<SourceVariable> locals;
  const bool is_the_kernel =
      &function == &kernel || function.getName() == (kKernelBodyPrefix + kernel.getName()).str();
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    for (const llvm::DbgVariableRecord& record :
         llvm::filterDbgVars(instruction.getDbgRecordRange())) {
      const llvm::Value* slot = record.getVariableLocationOp(0)->stripPointerCasts();
      llvm::Type* type = nullptr;
      if (const auto* own = llvm::dyn_cast<llvm::AllocaInst>(slot)) type = own->getAllocatedType();
      if (const auto* passed = llvm::dyn_cast<llvm::Argument>(slot))
        type = passed->getPointeeInMemoryValueType();
      if (type == nullptr || record.getVariable()->getName().empty()) continue;
      SourceVariable& source = locals.emplace_back(describe(*record.getVariable(), type, kernel));
      source.variable.is_argument = is_the_kernel && record.getVariable()->isParameter();
      if (source.variable.is_argument) source.parameter = record.getVariable()->getArg() - 1;
    }
  }
  return locals;
}

void add_globals(const llvm::Function& function, const llvm::Function& kernel,
                 llvm::SmallPtrSetImpl<const llvm::GlobalVariable*>& seen,
                 std::vector<SourceVariable>& variables) {
  for (const llvm::GlobalVariable* global : globals_used_by(function)) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression*> entries;
    global->getDebugInfo(entries);
    if (entries.empty() || entries.front()->getVariable()->getName().empty() ||
        !seen.insert(global).second)
      continue;
    SourceVariable& source = variables.emplace_back(
        describe(*entries.front()->getVariable(), global->getValueType(), kernel));
    source.own_space = global->getAddressSpace();
    source.has_ir_global = true;
    source.variable.type.insert(0, space_prefix(global->getAddressSpace()));
  }
}

// Clang folds a scalar __constant into its uses, so only the debug information still lists it.
void add_folded_constants(const llvm::Function& kernel, std::vector<SourceVariable>& variables) {
  for (const llvm::DIGlobalVariableExpression* global :
       kernel.getSubprogram()->getUnit()->getGlobalVariables()) {
    const llvm::DIGlobalVariable* entry = global->getVariable();
    const bool is_listed = llvm::any_of(
        variables, [&](const SourceVariable& other) { return other.entries.front() == entry; });
    const bool is_own = entry->getFilename() == kernel.getSubprogram()->getFilename() &&
                        !llvm::isa_and_present<llvm::DILocalScope>(entry->getScope());
    if (is_listed || !is_own || entry->getName().empty()) continue;
    variables.emplace_back(describe(*entry, llvm::Type::getInt32Ty(kernel.getContext()), kernel))
        .own_space = kConstant;
    variables.back().variable.type.insert(0, space_prefix(kConstant));
  }
}

std::vector<SourceVariable> variables_of(const llvm::Function& kernel) {
  std::vector<SourceVariable> variables;
  llvm::SmallPtrSet<const llvm::GlobalVariable*, 8> seen;
  for (const llvm::Function* function : functions_called_by(kernel)) {
    for (SourceVariable& local : locals_of(*function, kernel)) {
      const auto twin = llvm::find_if(variables, [&](const SourceVariable& other) {
        return local.variable.is_argument && other.parameter == local.parameter;
      });
      if (twin == variables.end()) {
        variables.push_back(std::move(local));
      } else {
        twin->entries.push_back(local.entries.front());
      }
    }
    add_globals(*function, kernel, seen, variables);
  }
  add_folded_constants(kernel, variables);
  // Arguments come first, then the kernel's own variables, then the rest, each by file and line.
  std::multimap<std::tuple<bool, bool, std::string, std::uint32_t>, SourceVariable> ordered;
  for (const SourceVariable& source : variables) {
    const program::Variable& variable = source.variable;
    ordered.emplace(std::tuple(!variable.is_argument, variable.function != kernel.getName(),
                               variable.file, variable.is_argument ? 0 : variable.line),
                    source);
  }
  std::ranges::transform(ordered, variables.begin(),
                         [](const auto& entry) { return entry.second; });
  return variables;
}

}  // namespace

ExpressionSite site_of(const llvm::DILocation& location) {
  return {location.getScope()->getSubprogram(), location.getLine(), location.getColumn()};
}

SourceVariables list_source_variables(llvm::Module& module) {
  SourceVariables variables;
  for (const llvm::Function* kernel : kernels_of(module)) {
    if (kernel->getSubprogram() == nullptr) continue;
    variables[kernel->getName().str()] = variables_of(*kernel);
  }
  return variables;
}

void strip_debug_address_spaces(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
        if (auto* cast = llvm::dyn_cast_or_null<llvm::AddrSpaceCastInst>(record.getAddress()))
          record.replaceVariableLocationOp(cast, cast->getPointerOperand());
        unsigned space = 0;
        const llvm::DIExpression* rest =
            llvm::DIExpression::extractAddressClass(record.getExpression(), space);
        record.setExpression(llvm::DIExpression::get(
            module.getContext(),
            rest != nullptr ? rest->getElements() : llvm::ArrayRef<std::uint64_t>()));
      }
    }
  }
}

}  // namespace clscope::frontend
