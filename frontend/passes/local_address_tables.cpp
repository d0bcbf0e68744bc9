#include "frontend/passes/local_address_tables.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "frontend/ir_support.h"
#include "program/build.h"

namespace clscope::frontend {
namespace {

bool holds_local_address(const llvm::Constant& value) {
  if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(&value))
    return global->getAddressSpace() == kLocal;
  return llvm::any_of(value.operand_values(), [](const llvm::Value* part) {
    return holds_local_address(*llvm::cast<llvm::Constant>(part));
  });
}

void store_each_scalar(llvm::IRBuilder<>& ir, llvm::Constant* value, llvm::Value* address) {
  if (!value->getType()->isAggregateType()) {
    // A field of a packed struct may lie anywhere. The optimiser works the true alignment out.
    ir.CreateAlignedStore(value, address, llvm::Align(1));
    return;
  }
  for (unsigned index = 0; llvm::Constant* part = value->getAggregateElement(index); ++index)
    store_each_scalar(ir, part, ir.CreateConstGEP2_32(value->getType(), address, 0, index));
}

// Points a use at `address`, which is in another address space than the one that it replaces.
void redirect(llvm::Use& use, llvm::Value* address) {
  auto* user = llvm::cast<llvm::Instruction>(use.getUser());
  llvm::IRBuilder<> ir(user);
  if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(user)) {
    llvm::Value* element = ir.CreateGEP(step->getSourceElementType(), address,
                                        llvm::SmallVector<llvm::Value*>(step->indices()));
    while (!step->use_empty()) redirect(*step->use_begin(), element);
    step->eraseFromParent();
  } else if (auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(user)) {
    ir.CreateMemCpy(copy->getRawDest(), copy->getDestAlign(), address, copy->getSourceAlign(),
                    copy->getLength(), copy->isVolatile());
    copy->eraseFromParent();
  } else if (llvm::isa<llvm::LoadInst>(user)) {
    use.set(address);
  } else {
    throw program::BuildError("the address of a __local variable cannot be kept in constant memory",
                              stack_of(*user));
  }
}

}  // namespace

void make_local_address_tables_private(llvm::Module& module) {
  for (llvm::GlobalVariable& table : llvm::make_early_inc_range(module.globals())) {
    if (!table.isConstant() || !table.hasInitializer() ||
        !holds_local_address(*table.getInitializer()))
      continue;
    llvm::convertUsersOfConstantsToInstructions({&table});
    llvm::DenseMap<llvm::Function*, llvm::AllocaInst*> copies;
    while (!table.use_empty()) {
      auto* user = llvm::dyn_cast<llvm::Instruction>(table.user_back());
      if (user == nullptr)
        throw program::BuildError("the address of a __local variable is not a constant");
      llvm::AllocaInst*& copy = copies[user->getFunction()];
      if (copy == nullptr) {
        llvm::IRBuilder<> ir(&*user->getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        copy = ir.CreateAlloca(table.getValueType(), kPrivate);
        copy->setAlignment(std::max(copy->getAlign(), table.getAlign().valueOrOne()));
        store_each_scalar(ir, table.getInitializer(), copy);
      }
      redirect(*table.use_begin(), copy);
    }
    table.eraseFromParent();
  }
}

}  // namespace clscope::frontend
