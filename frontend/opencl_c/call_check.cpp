#include "frontend/opencl_c/call_check.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "frontend/checks/markers.h"
#include "frontend/ir_support.h"
#include "program/build.h"

namespace clscope::frontend {
namespace {

using program::BuildError;

class CallChecker {
 public:
  void check(const llvm::Function& function) {
    if (!finished_.try_emplace(&function, false).second) return;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) check(*call);
    }
    finished_[&function] = true;
  }

 private:
  void check(const llvm::CallBase& call) {
    if (call.isInlineAsm()) return;
    const auto* callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
    if (callee == nullptr)
      throw BuildError("OpenCL C has no calls through pointers", stack_of(call));
    if (callee->isIntrinsic() || callee->getName() == "printf" || is_marker(call)) return;
    const std::string name = llvm::demangle(callee->getName());
    if (callee->isDeclaration())
      throw BuildError("'" + name + "' is called but never defined", stack_of(call));
    if (callee->getFunctionType() != call.getFunctionType()) {
      throw BuildError("'" + name + "' is defined with other types than it is called with",
                       stack_of(call));
    }
    check(*callee);
    if (!finished_[callee]) {
      throw BuildError("'" + name + "' calls itself, and OpenCL C has no recursion",
                       stack_of(call));
    }
  }

  // False while a function's callees are being checked, so a call of it then is recursion.
  llvm::DenseMap<const llvm::Function*, bool> finished_;
};

}  // namespace

void check_calls(const llvm::Module& module) {
  CallChecker checker;
  for (const llvm::Function& function : module) {
    if (!is_kernel(function)) continue;
    checker.check(function);
  }
}

}  // namespace clscope::frontend
