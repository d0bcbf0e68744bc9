#include "frontend/opencl_c/linking.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>

#include <set>

#include "frontend/ir_support.h"
#include "frontend/opencl_c/library_part.h"

namespace clscope::frontend {
namespace {

using program::BuildError;

void link_part(llvm::Module& module, const std::string& path) {
  auto buffer = llvm::MemoryBuffer::getFile(path, false, false);
  if (!buffer) throw BuildError("cannot read " + path + ": " + buffer.getError().message());
  auto library = llvm::getOwningLazyBitcodeModule(std::move(*buffer), module.getContext(), true);
  if (!library) throw BuildError(path + " is damaged: " + llvm::toString(library.takeError()));
  if (llvm::Linker::linkModules(module, std::move(*library), llvm::Linker::LinkOnlyNeeded)) {
    throw BuildError("the program clashes with the built-in library");
  }
}

// An event_t is a private pointer before OpenCL C 2.0 and a generic one from then on, under one
// mangled name. It holds nothing here, since waiting for any copy is a barrier.
void drop_copy_events(llvm::Function& copy) {
  for (llvm::User* user : llvm::make_early_inc_range(copy.users())) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call == nullptr || call->getFunctionType() == copy.getFunctionType()) continue;
    llvm::SmallVector<llvm::Value*> arguments(call->args());
    arguments.back() = llvm::Constant::getNullValue(copy.getReturnType());
    llvm::CallInst::Create(&copy, arguments, "", call->getIterator())
        ->setDebugLoc(call->getDebugLoc());
    call->replaceAllUsesWith(llvm::Constant::getNullValue(call->getType()));
    call->eraseFromParent();
  }
}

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
    const std::uint32_t line = line_of(call);
    if (call.isInlineAsm()) {
      throw BuildError("inline assembly is not OpenCL C, and the simulator cannot run it", line);
    }
    const auto* callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
    if (callee == nullptr) throw BuildError("OpenCL C has no calls through pointers", line);
    if (callee->isIntrinsic() || callee->getName() == "printf") return;
    const std::string name = llvm::demangle(callee->getName());
    if (callee->isDeclaration())
      throw BuildError("'" + name + "' is called but never defined", line);
    if (callee->getFunctionType() != call.getFunctionType()) {
      throw BuildError("'" + name + "' is defined with other types than it is called with", line);
    }
    check(*callee);
    if (!finished_[callee]) {
      throw BuildError("'" + name + "' calls itself, and OpenCL C has no recursion", line);
    }
  }

  llvm::DenseMap<const llvm::Function*, bool> finished_;
};

}  // namespace

std::unique_ptr<llvm::Module> link_units(std::vector<std::unique_ptr<llvm::Module>> units) {
  // C leaves the definition of an `inline` function to some other unit. Programs rarely have one.
  for (const auto& unit : units) {
    for (llvm::Function& function : *unit) {
      if (function.hasAvailableExternallyLinkage())
        function.setLinkage(llvm::Function::WeakODRLinkage);
    }
  }
  std::unique_ptr<llvm::Module> linked = std::move(units.front());
  for (auto& unit : llvm::drop_begin(units)) {
    if (llvm::Linker::linkModules(*linked, std::move(unit)))
      throw BuildError("the programs do not link");
  }
  return linked;
}

void link_builtins(llvm::Module& module, const std::string& support_folder) {
  std::set<unsigned> parts;
  for (const llvm::Function& function : module) {
    if (function.isDeclaration() && !function.isIntrinsic())
      parts.insert(library_part_of(function.getName()));
  }
  for (const unsigned part : parts) link_part(module, library_file(support_folder, part));
  for (llvm::Function& function : module) {
    if (function.getName().contains("async_work_group") &&
        function.getName().ends_with("ocl_event"))
      drop_copy_events(function);
  }
}

void check_calls(const llvm::Module& module) {
  CallChecker checker;
  for (const llvm::Function& function : module) {
    if (!is_kernel(function)) continue;
    checker.check(function);
  }
}

}  // namespace clscope::frontend
