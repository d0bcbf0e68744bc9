#include "frontend/passes/blocks.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

constexpr const char* kAttribute = "clscope-block";

// Clang's wrapper has no debug information, and without it the block's lines would be lost.
void describe_as_its_body(llvm::Function& wrapper) {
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

void prepare_blocks(llvm::Module& module) {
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
    describe_as_its_body(*kernel);
    handle->replaceAllUsesWith(llvm::ConstantExpr::getIntToPtr(
        llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), index + 1),
        handle->getType()));
    handle->eraseFromParent();
  }
  // A block holds the address of its code, which nothing needs: every call of a block is direct.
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

bool is_block(const llvm::Function& kernel) { return kernel.hasFnAttribute(kAttribute); }

}  // namespace clscope::frontend
