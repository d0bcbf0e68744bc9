#include "frontend/passes/enqueued_blocks.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

constexpr const char* kAttribute = "clscope-block";

// Clang wraps a block's body in a kernel that has no debug information. Inlining the body into it
// would lose the source lines, so the wrapper gets a copy of the body's DISubprogram.
void copy_debug_info_of_body(llvm::Function& wrapper) {
  for (llvm::Instruction& instruction : llvm::instructions(wrapper)) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    const llvm::DISubprogram* body =
        call != nullptr ? call->getCalledFunction()->getSubprogram() : nullptr;
    if (body == nullptr) continue;
    llvm::TempDISubprogram copy = body->clone();
    copy->replaceRetainedNodes({});
    wrapper.setSubprogram(llvm::MDNode::replaceWithDistinct(std::move(copy)));
    instruction.setDebugLoc(
        llvm::DILocation::get(wrapper.getContext(), body->getLine(), 0, wrapper.getSubprogram()));
  }
}

}  // namespace

void prepare_enqueued_blocks(llvm::Module& module) {
  if (llvm::GlobalVariable* used = module.getNamedGlobal("llvm.used")) used->eraseFromParent();
  for (llvm::Function* kernel : kernels_of(module)) {
    if (kernel->hasMetadata(llvm::LLVMContext::MD_associated))
      module.getFunctionList().splice(module.end(), module.getFunctionList(),
                                      kernel->getIterator());
  }
  for (const auto& [index, kernel] : llvm::enumerate(kernels_of(module))) {
    const llvm::MDNode* associated = kernel->getMetadata(llvm::LLVMContext::MD_associated);
    if (associated == nullptr) continue;
    auto* handle = llvm::mdconst::extract<llvm::GlobalVariable>(associated->getOperand(0));
    kernel->setMetadata(llvm::LLVMContext::MD_associated, nullptr);
    kernel->setLinkage(llvm::Function::ExternalLinkage);
    kernel->addFnAttr(kAttribute);
    copy_debug_info_of_body(*kernel);
    handle->replaceAllUsesWith(llvm::ConstantExpr::getIntToPtr(
        llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), index + 1),
        handle->getType()));
    handle->eraseFromParent();
  }
  // A block literal holds a pointer to its function. Every call of a block is direct, so the
  // pointer is set to null, which lets the function be removed once it is inlined.
  for (llvm::Function& function : module) {
    if (!function.getName().contains("block_invoke")) continue;
    function.removeDeadConstantUsers();
    function.replaceUsesWithIf(llvm::Constant::getNullValue(function.getType()),
                               [](llvm::Use& use) {
                                 const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
                                 return call == nullptr || !call->isCallee(&use);
                               });
  }
}

bool is_enqueued_block(const llvm::Function& kernel) { return kernel.hasFnAttribute(kAttribute); }

}  // namespace clscope::frontend
