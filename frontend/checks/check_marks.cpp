#include "frontend/checks/check_marks.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "frontend/checks/markers.h"
#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

void expect(llvm::IRBuilder<>& ir, const llvm::Twine& marker, llvm::Value* value) {
  call_marker(ir, marker, ir.getVoidTy(), value, MarkerEffect::stays);
}

// A variable is unwritten each time that its declaration is reached.
void mark_unwritten(llvm::AllocaInst& slot) {
  const auto declarations = llvm::findDVRDeclares(&slot);
  const std::optional<llvm::TypeSize> size = slot.getAllocationSize(slot.getDataLayout());
  if (declarations.empty() || declarations.front()->getVariable()->isParameter() || !size) return;
  llvm::SmallVector<llvm::Instruction*> starts;
  for (llvm::User* user : slot.users()) {
    const auto* marker = llvm::dyn_cast<llvm::IntrinsicInst>(user);
    if (marker != nullptr && marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start)
      starts.push_back(llvm::cast<llvm::Instruction>(user));
  }
  if (starts.empty()) starts.push_back(&slot);
  const std::string name =
      (kUnwritten + "." + declarations.front()->getVariable()->getName()).str();
  const bool is_value =
      llvm::isAllocaPromotable(&slot) && !slot.getAllocatedType()->isAggregateType();
  for (llvm::Instruction* start : starts) {
    llvm::IRBuilder<> ir(start->getNextNode());
    if (is_value) {
      ir.CreateStore(call_marker(ir, name, slot.getAllocatedType(), {}, MarkerEffect::none), &slot);
    } else {
      ir.CreateMemSet(&slot, call_marker(ir, name, ir.getInt8Ty(), {}, MarkerEffect::none), *size,
                      slot.getAlign());
    }
  }
}

bool is_global(const llvm::Value* address) {
  return address->stripInBoundsOffsets()->getType()->getPointerAddressSpace() == kGlobal;
}

// Checks a struct that is copied to global memory. Padding, the rest of a union and the fourth
// element of a three-element vector may stay unwritten, so only each field's first byte is checked.
void mark_copy(llvm::MemTransferInst& copy) {
  const llvm::MDNode* fields = copy.getMetadata(llvm::LLVMContext::MD_tbaa_struct);
  const unsigned space =
      copy.getRawSource()->stripInBoundsOffsets()->getType()->getPointerAddressSpace();
  if (fields == nullptr || !is_global(copy.getRawDest()) || (space != kLocal && space != kPrivate))
    return;
  llvm::IRBuilder<> ir(&copy);
  // !tbaa.struct has three operands for each field: its offset, its size and its type.
  for (unsigned field = 0; field < fields->getNumOperands(); field += 3) {
    llvm::Value* first = ir.CreatePtrAdd(
        copy.getRawSource(), llvm::mdconst::extract<llvm::ConstantInt>(fields->getOperand(field)));
    expect(ir, kExpectPartlyWritten, ir.CreateLoad(ir.getInt8Ty(), first));
  }
}

// The name of the variable that a pointer points into, or that it was loaded from; or empty.
llvm::StringRef variable_behind(llvm::Value* pointer) {
  pointer = llvm::getUnderlyingObject(pointer);
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(pointer))
    pointer = llvm::getUnderlyingObject(load->getPointerOperand());
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(pointer)) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression*> records;
    global->getDebugInfo(records);
    return records.empty() ? "" : records.front()->getVariable()->getName();
  }
  const auto declarations = llvm::findDVRDeclares(pointer);
  return declarations.empty() ? "" : declarations.front()->getVariable()->getName();
}

// A row of a matrix, or an array in a struct, can be overrun without leaving its memory object,
// where the bounds check of the access would not notice. An array of one element is C's idiom for a
// flexible array member, and is not checked.
void mark_inner_indices(llvm::Instruction& access, llvm::Value* address) {
  // Op::report has 24 bits for the length.
  constexpr std::uint64_t kMostElements = (1 << 24) - 1;
  llvm::IRBuilder<> ir(&access);
  while (auto* step = llvm::dyn_cast<llvm::GEPOperator>(address)) {
    address = step->getPointerOperand();
    const auto* array = llvm::dyn_cast<llvm::ArrayType>(step->getSourceElementType());
    if (array == nullptr || step->getNumIndices() != 2) continue;
    const llvm::Value* whole = address->stripPointerCasts();
    const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(whole);
    const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(whole);
    const bool is_own_object = (slot != nullptr && slot->getAllocatedType() == array) ||
                               (global != nullptr && global->getValueType() == array);
    const std::uint64_t count = array->getNumElements();
    if (is_own_object || count <= 1 || count > kMostElements) continue;
    expect(ir,
           kExpectIndex + (llvm::isa<llvm::LoadInst>(access) ? ".read." : ".write.") +
               llvm::Twine(count) + "." + variable_behind(address),
           ir.CreateSExtOrTrunc(step->getOperand(2), ir.getInt32Ty()));
  }
}

void mark_printed(llvm::CallInst& print) {
  llvm::IRBuilder<> ir(&print);
  for (llvm::Value* value : print.args()) {
    if (!value->getType()->isPointerTy()) expect(ir, kExpectWritten, value);
  }
}

// Wave code keeps neither of these: the lanes of a wave run together, and its accesses in order.
void mark_ordering(llvm::Instruction& instruction) {
  llvm::IRBuilder<> ir(&instruction);
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::amdgcn_wave_barrier)
    notify(ir, program::Notice::sub_group_barrier);
  llvm::AtomicOrdering order = llvm::AtomicOrdering::NotAtomic;
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    order = store->getOrdering();
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
    order = update->getOrdering();
  if (const auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction))
    order = swap->getSuccessOrdering();
  if (llvm::isReleaseOrStronger(order)) ir.CreateFence(llvm::AtomicOrdering::Release);
}

// All work-items make the same copies in the same order, so counting them gives all the same
// events.
void number_events(llvm::Function& kernel, llvm::ArrayRef<llvm::Instruction*> instructions) {
  llvm::IRBuilder<> ir(&kernel.getEntryBlock().front());
  llvm::Value* count = nullptr;
  for (llvm::Instruction* each : instructions) {
    if (!is_marker(*each, kNewEvent)) continue;
    if (count == nullptr) {
      count = ir.CreateAlloca(ir.getInt32Ty());
      ir.CreateStore(ir.getInt32(0), count);
    }
    ir.SetInsertPoint(each);
    llvm::Value* event = ir.CreateAdd(ir.CreateLoad(ir.getInt32Ty(), count), ir.getInt32(1));
    ir.CreateStore(event, count);
    each->replaceAllUsesWith(event);
    each->eraseFromParent();
  }
}

void mark(llvm::Instruction& instruction) {
  mark_ordering(instruction);
  if (auto* print = llvm::dyn_cast<llvm::CallInst>(&instruction);
      print != nullptr && print->getCalledOperand()->getName() == "printf")
    return mark_printed(*print);
  if (auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) return mark_unwritten(*slot);
  if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction)) return mark_copy(*copy);
  const llvm::Value* address = address_of(instruction);
  if (address == nullptr) return;
  mark_inner_indices(instruction, const_cast<llvm::Value*>(address));
  if (llvm::isa<llvm::LoadInst>(instruction)) return;
  if (!is_global(address)) return;
  const bool is_store = llvm::isa<llvm::StoreInst>(instruction);
  llvm::IRBuilder<> ir(&instruction);
  expect(ir, kExpectWritten,
         instruction.getOperand(is_store ? 0 : instruction.getNumOperands() - 1));
}

}  // namespace

void add_check_marks(llvm::Module& module) {
  for (llvm::Function* kernel : kernels_of(module)) {
    const auto instructions =
        llvm::to_vector(llvm::make_pointer_range(llvm::instructions(*kernel)));
    for (llvm::Instruction* instruction : instructions) mark(*instruction);
    number_events(*kernel, instructions);
  }
}

}  // namespace clscope::frontend
