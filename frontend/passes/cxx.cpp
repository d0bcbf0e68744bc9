#include "frontend/passes/cxx.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Evaluator.h>

#include "frontend/ir_support.h"
#include "frontend/passes/optimiser.h"
#include "program/build.h"

namespace clscope::frontend {
namespace {

// LLVM's evaluator takes neither loops nor every call, so the optimiser goes first.
void flatten(llvm::Function& function, llvm::TargetMachine& machine) {
  constexpr unsigned kMostDepth = 64;
  for (unsigned depth = 0; depth < kMostDepth; ++depth) {
    std::vector<llvm::CallBase*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call != nullptr && !llvm::isa<llvm::IntrinsicInst>(call)) calls.push_back(call);
    }
    llvm::InlineFunctionInfo inlined;
    for (llvm::CallBase* call : calls) llvm::InlineFunction(*call, inlined);
  }
  run_passes(function, machine,
             "sroa,infer-address-spaces,simplifycfg,loop(loop-rotate),"
             "loop-unroll<O3;full-unroll-max=4096>,sroa,instsimplify,simplifycfg");
}

bool accesses_generic_memory(const llvm::Instruction& instruction) {
  const auto is_generic = [](const llvm::Value* value) {
    return value != nullptr && value->getType()->isPointerTy() &&
           value->getType()->getPointerAddressSpace() == kGeneric;
  };
  return llvm::isa<llvm::MemIntrinsic>(instruction)
             ? llvm::any_of(instruction.operand_values(),
                            [&](const llvm::Value* each) {
                              return !llvm::isa<llvm::Function>(each) && is_generic(each);
                            })
             : is_generic(address_of(instruction));
}

}  // namespace

std::vector<llvm::Function*> take_constructors(llvm::Module& module) {
  llvm::GlobalVariable* list = module.getNamedGlobal("llvm.global_ctors");
  if (list == nullptr) return {};
  std::vector<llvm::Function*> constructors;
  for (const llvm::Use& entry : list->getInitializer()->operands()) {
    auto* function = llvm::cast<llvm::Function>(llvm::cast<llvm::Constant>(entry)->getOperand(1));
    function->setCallingConv(llvm::CallingConv::C);
    constructors.push_back(function);
  }
  list->eraseFromParent();
  return constructors;
}

void evaluate_constructors(const std::vector<llvm::Function*>& constructors,
                           llvm::TargetMachine& machine) {
  for (llvm::Function* function : constructors) {
    flatten(*function, machine);
    const llvm::TargetLibraryInfoImpl no_library(function->getParent()->getTargetTriple());
    const llvm::TargetLibraryInfo library(no_library);
    llvm::Evaluator evaluator(function->getDataLayout(), &library);
    llvm::Constant* nothing = nullptr;
    if (!evaluator.EvaluateFunction(function, nothing, llvm::SmallVector<llvm::Constant*>())) {
      throw program::BuildError(
          "the constructor of a program-scope object cannot be worked out while compiling: make it "
          "constexpr, or set the object in a kernel");
    }
    for (const auto& [variable, value] : evaluator.getMutatedInitializers())
      variable->setInitializer(value);
  }
}

void remove_generic_accesses(llvm::Module& module, llvm::TargetMachine& machine) {
  for (llvm::Function* kernel : kernels_of(module)) {
    run_passes(*kernel, machine, "infer-address-spaces");
    for (const llvm::Instruction& instruction : llvm::instructions(*kernel)) {
      if (!accesses_generic_memory(instruction)) continue;
      throw program::BuildError(
          "this card has no generic address space, and the compiler cannot tell which space this "
          "pointer is in: declare it __global, __local or __private",
          stack_of(instruction));
    }
  }
}

}  // namespace clscope::frontend
