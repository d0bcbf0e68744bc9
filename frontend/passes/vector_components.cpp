#include "frontend/passes/vector_components.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

// The loads of a vector, from memory that work-items may share, whose value is used once.
std::vector<llvm::LoadInst*> shared_vector_loads(llvm::Module& module) {
  std::vector<llvm::LoadInst*> loads;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
      if (load != nullptr && load->getType()->isVectorTy() && load->hasOneUse() &&
          load->getType()->getScalarSizeInBits() >= 8 &&
          load->getPointerOperand()->stripInBoundsOffsets()->getType()->getPointerAddressSpace() !=
              kPrivate)
        loads.push_back(load);
    }
  }
  return loads;
}

// Accesses the components of the vector that `whole` loads.
class ComponentAccess {
 public:
  ComponentAccess(llvm::LoadInst& whole, llvm::Instruction& place)
      : ir(&place), whole_(whole), element_(whole.getType()->getScalarType()) {}

  llvm::Value* load(llvm::Value* index) {
    return ir.CreateAlignedLoad(element_, address(index), alignment(index), whole_.isVolatile());
  }
  void store(llvm::Value* value, llvm::Value* index) {
    ir.CreateAlignedStore(value, address(index), alignment(index), whole_.isVolatile());
  }

  llvm::IRBuilder<> ir;

 private:
  llvm::Value* address(llvm::Value* index) {
    return ir.CreateGEP(element_, whole_.getPointerOperand(),
                        ir.CreateZExtOrTrunc(index, ir.getInt32Ty()));
  }
  llvm::Align alignment(const llvm::Value* index) const {
    const auto* fixed = llvm::dyn_cast<llvm::ConstantInt>(index);
    return llvm::commonAlignment(
        whole_.getAlign(),
        element_->getScalarSizeInBits() / 8 * (fixed != nullptr ? fixed->getZExtValue() : 1));
  }

  llvm::LoadInst& whole_;
  llvm::Type* element_;
};

// The store that writes `merged` back to where `whole` came from, with no other write in between.
llvm::StoreInst* store_back(llvm::LoadInst& whole, llvm::Instruction& merged) {
  auto* store = merged.hasOneUse() ? llvm::dyn_cast<llvm::StoreInst>(merged.user_back()) : nullptr;
  if (store == nullptr || store->getPointerOperand() != whole.getPointerOperand() ||
      store->getParent() != whole.getParent() || merged.getType() != whole.getType() ||
      merged.getOperand(0) != &whole)
    return nullptr;
  const bool is_undisturbed =
      std::none_of(std::next(whole.getIterator()), store->getIterator(),
                   [](const llvm::Instruction& each) { return each.mayWriteToMemory(); });
  return is_undisturbed ? store : nullptr;
}

// Whether each component of the first operand either stays in its place or is replaced.
bool replaces_components(const llvm::ShuffleVectorInst& shuffle) {
  const auto count = static_cast<int>(shuffle.getShuffleMask().size());
  return llvm::all_of(llvm::seq(count), [&](int index) {
    return shuffle.getMaskValue(index) == index || shuffle.getMaskValue(index) >= count;
  });
}

void narrow_store(llvm::LoadInst& whole) {
  auto& merged = *llvm::cast<llvm::Instruction>(whole.user_back());
  llvm::StoreInst* store = store_back(whole, merged);
  if (store == nullptr) return;
  ComponentAccess access(whole, *store);
  const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&merged);
  if (llvm::isa<llvm::InsertElementInst>(merged)) {
    access.store(merged.getOperand(1), merged.getOperand(2));
  } else if (shuffle != nullptr && replaces_components(*shuffle)) {
    const auto count = static_cast<int>(shuffle->getShuffleMask().size());
    for (const auto [index, from] : llvm::enumerate(shuffle->getShuffleMask())) {
      if (from >= count)
        access.store(access.ir.CreateExtractElement(shuffle->getOperand(1), from - count),
                     access.ir.getInt32(index));
    }
  } else {
    return;
  }
  store->eraseFromParent();
  merged.eraseFromParent();
  whole.eraseFromParent();
}

// Loads the components that `part` takes from `whole`, just before `place`.
llvm::Value* load_components(llvm::LoadInst& whole, llvm::Instruction& part,
                             llvm::Instruction& place) {
  ComponentAccess access(whole, place);
  access.ir.SetCurrentDebugLocation(whole.getDebugLoc());
  const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&part);
  if (shuffle == nullptr) return access.load(part.getOperand(1));
  const unsigned count = llvm::cast<llvm::FixedVectorType>(whole.getType())->getNumElements();
  llvm::Value* result = llvm::PoisonValue::get(shuffle->getType());
  for (const auto [index, from] : llvm::enumerate(shuffle->getShuffleMask())) {
    if (static_cast<unsigned>(from) < count)
      result = access.ir.CreateInsertElement(result, access.load(access.ir.getInt32(from)), index);
  }
  return result;
}

// A misaligned vector is still loaded whole, so that it is reported.
void narrow_load(llvm::LoadInst& whole) {
  llvm::Instruction* part = whole.getNextNode();
  if (!whole.hasOneUse() || part != whole.user_back() || part->getOperand(0) != &whole) return;
  const bool is_swizzle =
      llvm::isa<llvm::ShuffleVectorInst>(part) && llvm::isa<llvm::UndefValue>(part->getOperand(1));
  if (!is_swizzle && !llvm::isa<llvm::ExtractElementInst>(part)) return;
  llvm::IRBuilder<> ir(&whole);
  llvm::Value* address = ir.CreatePtrToInt(whole.getPointerOperand(), ir.getInt32Ty());
  llvm::Instruction* misaligned = nullptr;
  llvm::Instruction* aligned = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(
      ir.CreateIsNotNull(ir.CreateAnd(address, whole.getAlign().value() - 1)), &whole, &misaligned,
      &aligned);
  llvm::PHINode* result = llvm::PHINode::Create(part->getType(), 2, "", whole.getIterator());
  part->replaceAllUsesWith(result);
  result->addIncoming(load_components(whole, *part, *aligned), aligned->getParent());
  result->addIncoming(part, misaligned->getParent());
  whole.moveBefore(misaligned->getIterator());
  part->moveBefore(misaligned->getIterator());
}

}  // namespace

void store_named_components_only(llvm::Module& module, const program::Target& target) {
  for (llvm::LoadInst* load : shared_vector_loads(module)) {
    if (target.has_byte_stores || load->getType()->getScalarSizeInBits() >= 32) narrow_store(*load);
  }
}

void load_named_components_only(llvm::Module& module) {
  for (llvm::LoadInst* load : shared_vector_loads(module)) narrow_load(*load);
}

}  // namespace clscope::frontend
