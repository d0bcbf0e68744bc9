#include "frontend/checks/markers.h"

#include <llvm/IR/Module.h>

#include "frontend/opencl_c/symbol_names.h"

namespace clscope::frontend {

llvm::CallInst* call_marker(llvm::IRBuilderBase& ir, const llvm::Twine& name, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments, MarkerEffect effect) {
  std::string overload = name.str();
  llvm::raw_string_ostream(overload) << '.' << *result;
  llvm::Module& module = *ir.GetInsertBlock()->getModule();
  llvm::CallInst* made = ir.CreateCall(
      module.getOrInsertFunction(overload, llvm::FunctionType::get(result, /*isVarArg=*/true)),
      arguments);
  made->addFnAttr(llvm::Attribute::WillReturn);
  made->setDoesNotThrow();
  if (effect == MarkerEffect::barrier) {
    made->setConvergent();
    made->setCannotMerge();
  } else {
    made->setMemoryEffects(effect == MarkerEffect::none
                               ? llvm::MemoryEffects::none()
                               : llvm::MemoryEffects::inaccessibleMemOnly());
  }
  return made;
}

bool is_marker(const llvm::Value& value, llvm::StringRef prefix) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  return call != nullptr && call->getCalledOperand()->getName().starts_with(prefix);
}

void notify(llvm::IRBuilderBase& ir, program::Notice notice, llvm::ArrayRef<llvm::Value*> values,
            llvm::StringRef text) {
  llvm::CallInst* call = call_marker(ir, kNotify + "." + llvm::Twine(static_cast<unsigned>(notice)),
                                     ir.getVoidTy(), values, MarkerEffect::stays);
  call->setMetadata(kMarkerDetail,
                    llvm::MDNode::get(ir.getContext(), llvm::MDString::get(ir.getContext(), text)));
}

bool is_source_function(const llvm::Function& function) {
  return !function.isDeclaration() && function.getSubprogram() != nullptr;
}

std::vector<llvm::Function*> source_functions(llvm::Module& module) {
  std::vector<llvm::Function*> functions;
  for (llvm::Function& function : module) {
    if (is_source_function(function)) functions.push_back(&function);
  }
  return functions;
}

llvm::StringRef builtin_called_by(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee == nullptr || is_source_function(*callee)) return "";
  return overloaded_name(callee->getName()).value_or("");
}

}  // namespace clscope::frontend
