#include "frontend/checks/copy_marks.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "frontend/checks/markers.h"
#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

// Only the mangled name says what the pointers point to: "PU3AS3Dv4_f" is a float4 in local memory.
std::uint64_t copied_element_bytes(const llvm::CallInst& copy) {
  llvm::StringRef type = copy.getCalledOperand()->getName().split("PU3AS").second.drop_front();
  std::uint64_t components = 1;
  if (type.consume_front("Dv")) {
    type.consumeInteger(10, components);
    type.consume_front("_");
  }
  const auto is_any = [&](llvm::StringRef codes) { return codes.contains(type.front()); };
  return llvm::PowerOf2Ceil(components) *
         (is_any("cah") ? 1 : (is_any("stD") ? 2 : (is_any("ijf") ? 4 : 8)));
}

void mark_async_copy(llvm::CallInst& copy) {
  llvm::IRBuilder<> ir(&copy);
  const auto number = [&](unsigned index) {
    llvm::Value* value = copy.getArgOperand(index);
    return value->getType()->isPointerTy() ? ir.CreatePtrToInt(value, ir.getInt64Ty()) : value;
  };
  llvm::Value* given = ir.CreateTrunc(number(copy.arg_size() - 1), ir.getInt32Ty());
  llvm::Value* event =
      ir.CreateSelect(ir.CreateIsNull(given),
                      call_marker(ir, kNewEvent, ir.getInt32Ty(), {}, MarkerEffect::stays), given);
  const bool to_local = copy.getArgOperand(0)->getType()->getPointerAddressSpace() == kLocal;
  notify(ir, to_local ? program::Notice::copy_to_local : program::Notice::copy_to_global,
         {number(0), number(1), number(2), copy.arg_size() == 5 ? number(3) : ir.getInt64(1),
          ir.getInt64(copied_element_bytes(copy)), event});
  copy.replaceAllUsesWith(ir.CreateIntToPtr(event, copy.getType()));
  ir.SetInsertPoint(copy.getNextNode());
  ir.SetCurrentDebugLocation(copy.getDebugLoc());
  notify(ir, program::Notice::copy_end);
}

void mark_wait(llvm::CallInst& wait, llvm::Type* event_type) {
  llvm::IRBuilder<> ir(&wait);
  const auto mark_event = [&](llvm::IRBuilderBase& at, llvm::Value* index) {
    at.SetCurrentDebugLocation(wait.getDebugLoc());
    llvm::Value* event =
        at.CreateLoad(event_type, at.CreateGEP(event_type, wait.getArgOperand(1), index));
    notify(at, program::Notice::copy_wait, at.CreatePtrToInt(event, at.getInt32Ty()));
  };
  llvm::Value* count = wait.getArgOperand(0);
  // The loop for a count that is not a constant runs at least once.
  llvm::Instruction* place = &wait;
  if (!llvm::isa<llvm::ConstantInt>(count))
    place = llvm::SplitBlockAndInsertIfThen(ir.CreateICmpSGT(count, ir.getInt32(0)), &wait, false);
  llvm::SplitBlockAndInsertForEachLane(count, place->getIterator(), mark_event);
}

std::vector<llvm::CallInst*> calls_of(llvm::Module& module,
                                      std::initializer_list<llvm::StringRef> builtins) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Function* function : source_functions(module)) {
    for (llvm::Instruction& instruction : llvm::instructions(*function)) {
      if (llvm::is_contained(builtins, builtin_called_by(instruction)))
        calls.push_back(llvm::cast<llvm::CallInst>(&instruction));
    }
  }
  return calls;
}

std::vector<llvm::CallInst*> copies_in(llvm::Module& module) {
  return calls_of(module, {"async_work_group_copy", "async_work_group_strided_copy"});
}

}  // namespace

void align_events(llvm::Module& module) {
  const std::vector<llvm::CallInst*> copies = copies_in(module);
  if (copies.empty()) return;
  llvm::Type* event_type = copies.front()->getType();
  const llvm::Align most = module.getDataLayout().getABITypeAlign(event_type);
  for (llvm::Function* function : source_functions(module)) {
    for (llvm::Instruction& each : llvm::instructions(*function)) {
      if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(each) &&
          llvm::getLoadStoreType(&each) == event_type)
        llvm::setLoadStoreAlignment(&each, std::min(llvm::getLoadStoreAlignment(&each), most));
    }
  }
}

void mark_async_copies(llvm::Module& module) {
  const std::vector<llvm::CallInst*> copies = copies_in(module);
  if (copies.empty()) return;
  llvm::Type* event_type = copies.front()->getType();
  for (llvm::CallInst* copy : copies) mark_async_copy(*copy);
  for (llvm::CallInst* wait : calls_of(module, {"wait_group_events"})) mark_wait(*wait, event_type);
}

}  // namespace clscope::frontend
