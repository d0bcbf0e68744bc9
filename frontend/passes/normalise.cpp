#include "frontend/passes/normalise.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

#include "frontend/ir_support.h"
#include "frontend/passes/irreducible_loops.h"
#include "frontend/passes/optimiser.h"
#include "frontend/passes/wide_integers.h"
#include "program/build.h"

namespace clscope::frontend {
namespace {

constexpr std::uint64_t kLargestUnrolledBytes = 1024;

// Expands the call into accesses of at most 16 bytes, as LLVM's back end does. All loads come
// before the stores, so that an overlapping memmove is right too.
void unroll(llvm::MemIntrinsic& call, std::uint64_t bytes) {
  llvm::IRBuilder<> ir(&call);
  auto* transfer = llvm::dyn_cast<llvm::MemTransferInst>(&call);
  std::vector<std::pair<std::uint64_t, llvm::Value*>> pieces;
  for (std::uint64_t offset = 0; offset < bytes;) {
    const unsigned size = std::min<std::uint64_t>(llvm::bit_floor(bytes - offset), 16);
    llvm::Value* piece = nullptr;
    if (transfer != nullptr) {
      piece = ir.CreateAlignedLoad(
          llvm::FixedVectorType::get(ir.getInt8Ty(), size),
          ir.CreatePtrAdd(transfer->getRawSource(), ir.getInt32(offset)),
          llvm::commonAlignment(transfer->getSourceAlign().valueOrOne(), offset));
    } else {
      piece = ir.CreateVectorSplat(size, llvm::cast<llvm::MemSetInst>(call).getValue());
    }
    pieces.emplace_back(offset, piece);
    offset += size;
  }
  for (const auto& [offset, piece] : pieces) {
    ir.CreateAlignedStore(piece, ir.CreatePtrAdd(call.getRawDest(), ir.getInt32(offset)),
                          llvm::commonAlignment(call.getDestAlign().valueOrOne(), offset));
  }
}

void expand(llvm::MemIntrinsic& call, const llvm::TargetTransformInfo& costs) {
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(call.getLength());
  if (length != nullptr && length->getZExtValue() <= kLargestUnrolledBytes) {
    unroll(call, length->getZExtValue());
  } else if (auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&call)) {
    llvm::expandMemCpyAsLoop(copy, costs);
  } else if (auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&call)) {
    llvm::expandMemSetAsLoop(fill);
  } else if (!llvm::expandMemMoveAsLoop(llvm::cast<llvm::MemMoveInst>(&call), costs)) {
    throw program::BuildError("cannot move memory between these address spaces", stack_of(call));
  }
  call.eraseFromParent();
}

// llvm.experimental.cttz.elts gives the index of a vector's first nonzero element. The loop
// vectoriser uses it to find the iteration at which a search ended.
void expand_cttz_elts(llvm::IntrinsicInst& call) {
  llvm::IRBuilder<> ir(&call);
  llvm::Value* vector = call.getArgOperand(0);
  unsigned index = llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
  llvm::Value* first = llvm::ConstantInt::get(call.getType(), index);
  while (index-- > 0) {
    first = ir.CreateSelect(ir.CreateIsNotNull(ir.CreateExtractElement(vector, index)),
                            llvm::ConstantInt::get(call.getType(), index), first);
  }
  call.replaceAllUsesWith(first);
  call.eraseFromParent();
}

}  // namespace

void normalise(llvm::Module& module, llvm::TargetMachine& machine) {
  for (llvm::Function* kernel : kernels_of(module)) {
    run_passes(*kernel, machine, "lower-constant-intrinsics,scalarize-masked-mem-intrin");
    expand_wide_integers(*kernel, machine);
    std::vector<llvm::IntrinsicInst*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(*kernel)) {
      if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) calls.push_back(call);
    }
    const llvm::TargetTransformInfo costs = machine.getTargetTransformInfo(*kernel);
    for (llvm::IntrinsicInst* call : calls) {
      if (auto* memory = llvm::dyn_cast<llvm::MemIntrinsic>(call)) {
        expand(*memory, costs);
      } else if (call->getIntrinsicID() == llvm::Intrinsic::experimental_cttz_elts) {
        expand_cttz_elts(*call);
      }
    }
  }
  run_passes(module, machine, "function(lower-switch,unreachableblockelim)");
  make_loops_reducible(module, machine);
  run_passes(module, machine, "function(loop-simplify,lcssa)");
}

}  // namespace clscope::frontend
