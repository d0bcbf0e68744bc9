#include "frontend/amdgpu/promoted_arrays.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

llvm::Align true_alignment(const llvm::Value* address, llvm::Align claimed) {
  if (address->getType()->getPointerAddressSpace() != kLocal) return claimed;
  llvm::SmallVector<const llvm::Value*> origins;
  llvm::getUnderlyingObjects(address, origins);
  for (const llvm::Value* origin : origins) {
    // The program's own __local variables have been merged into one struct by now.
    const auto* copies = llvm::dyn_cast<llvm::GlobalVariable>(origin);
    if (copies == nullptr || !copies->getValueType()->isArrayTy()) continue;
    claimed = llvm::commonAlignment(claimed, copies->getDataLayout().getTypeAllocSize(
                                                 copies->getValueType()->getArrayElementType()));
  }
  return claimed;
}

}  // namespace

void realign_promoted_arrays(llvm::Function& kernel) {
  for (llvm::Instruction& each : llvm::instructions(kernel)) {
    if (const llvm::Value* address = llvm::getLoadStorePointerOperand(&each)) {
      llvm::setLoadStoreAlignment(&each,
                                  true_alignment(address, llvm::getLoadStoreAlignment(&each)));
    }
    if (auto* call = llvm::dyn_cast<llvm::MemIntrinsic>(&each))
      call->setDestAlignment(true_alignment(call->getRawDest(), call->getDestAlign().valueOrOne()));
    if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&each)) {
      copy->setSourceAlignment(
          true_alignment(copy->getRawSource(), copy->getSourceAlign().valueOrOne()));
    }
  }
}

// The attribute holds the size of what has its address already: the program's own variables.
void place_promoted_arrays(llvm::Function& kernel) {
  constexpr const char* kPlacedBytes = "amdgpu-lds-size";
  std::uint64_t end = 0;
  kernel.getFnAttribute(kPlacedBytes).getValueAsString().split(',').first.getAsInteger(0, end);
  const llvm::DataLayout& layout = kernel.getDataLayout();
  for (llvm::GlobalVariable& global : kernel.getParent()->globals()) {
    if (global.getAddressSpace() != kLocal || global.isAbsoluteSymbolRef() ||
        !llvm::is_contained(globals_used_by(kernel), &global))
      continue;
    const std::uint64_t start = llvm::alignTo(
        end, layout.getValueOrABITypeAlignment(global.getAlign(), global.getValueType()));
    global.setMetadata(llvm::LLVMContext::MD_absolute_symbol,
                       llvm::MDBuilder(kernel.getContext())
                           .createRange(llvm::APInt(32, start), llvm::APInt(32, start + 1)));
    end = start + layout.getTypeAllocSize(global.getValueType());
    kernel.addFnAttr(kPlacedBytes, std::to_string(end));
  }
}

}  // namespace clscope::frontend
