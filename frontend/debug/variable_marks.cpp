#include "frontend/debug/variable_marks.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "frontend/checks/markers.h"
#include "frontend/debug/statement_marks.h"
#include "frontend/ir_support.h"
#include "frontend/passes/optimiser.h"
#include "program/debug_info.h"

namespace clscope::frontend {
namespace {

std::vector<llvm::DbgVariableRecord*> declarations_in(llvm::Function& function) {
  std::vector<llvm::DbgVariableRecord*> records;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
      if (record.isDbgDeclare() && record.getExpression()->getNumElements() == 0 &&
          !record.getVariable()->getName().empty() && record.getAddress() != nullptr)
        records.push_back(&record);
    }
  }
  return records;
}

// The marker also keeps the variable in memory. Its second argument says that nothing assigns to it
// after its first value.
void pin_variable(llvm::IRBuilder<>& ir, llvm::Value* address, llvm::DIVariable* variable,
                  bool is_fixed) {
  call_marker(ir, kVariable, ir.getVoidTy(), {address, ir.getInt1(is_fixed)}, MarkerEffect::stays)
      ->setMetadata(kMarkerDetail, variable);
}

// Gives a new slot, which gets a copy of each store to `slot`.
llvm::AllocaInst* add_copy_of(llvm::AllocaInst& slot, unsigned& stores) {
  auto* copy = llvm::cast<llvm::AllocaInst>(slot.clone());
  copy->insertAfter(slot.getIterator());
  for (llvm::User* user : llvm::to_vector(slot.users())) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    if (store == nullptr) continue;
    llvm::Instruction* twin = store->clone();
    twin->setOperand(1, copy);
    twin->insertAfter(store->getIterator());
    ++stores;
  }
  return copy;
}

void mark_local_variable(llvm::DbgVariableRecord& record) {
  llvm::SmallVector<llvm::Value*, 2> slots{record.getAddress()};
  auto* slot = llvm::dyn_cast<llvm::AllocaInst>(slots.front());
  unsigned stores = 0;
  if (slot != nullptr && llvm::isAllocaPromotable(slot)) {
    slots.push_back(add_copy_of(*slot, stores));
    llvm::DbgVariableRecord* twin = record.clone();
    twin->replaceVariableLocationOp(slot, slots.back());
    twin->insertAfter(&record);
  }
  llvm::IRBuilder<> ir(record.getMarker()->MarkedInstr);
  ir.SetCurrentDebugLocation(record.getDebugLoc());
  pin_variable(ir, slots.back(), record.getVariable(), stores == 1);
  // check_marks.h makes the variable uninitialised at each of these.
  if (slot == nullptr || record.getVariable()->isParameter()) return;
  for (llvm::Value* each : slots) ir.CreateLifetimeStart(each);
}

// Keeps the result of a call of the source's own function, for `finish` to show.
void mark_returned_value(llvm::CallInst& call) {
  const llvm::DITypeRefArray types =
      call.getCalledFunction()->getSubprogram()->getType()->getTypeArray();
  if (call.getType()->isVoidTy() || types.size() == 0) return;
  llvm::IRBuilder<> ir(&call.getFunction()->getEntryBlock().front());
  llvm::Value* slot = ir.CreateAlloca(call.getType());
  ir.SetInsertPoint(call.getNextNode());
  ir.SetCurrentDebugLocation(call.getDebugLoc());
  ir.CreateStore(&call, slot);
  llvm::DILocalScope* scope = call.getDebugLoc()->getScope();
  pin_variable(ir, slot,
               llvm::DILocalVariable::get(call.getContext(), scope, program::kReturnedValue,
                                          scope->getFile(), call.getDebugLoc().getLine(), types[0],
                                          0, llvm::DINode::FlagArtificial, 0, nullptr),
               false);
}

// The program's variables, and those of the kernel's that are not private.
void mark_globals(llvm::Function& kernel) {
  llvm::IRBuilder<> ir(kernel.getContext());
  ir.SetInsertPointPastAllocas(&kernel);
  ir.SetCurrentDebugLocation({});
  for (llvm::GlobalVariable& global : kernel.getParent()->globals()) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression*> entries;
    global.getDebugInfo(entries);
    if (entries.empty() || global.isDeclaration()) continue;
    llvm::DIGlobalVariable* variable = entries.front()->getVariable();
    const auto* scope = llvm::dyn_cast_or_null<llvm::DILocalScope>(variable->getScope());
    const bool is_own = scope != nullptr && scope->getSubprogram()->getName() == kernel.getName();
    if (!variable->getName().empty() && (is_own || global.getAddressSpace() != kLocal))
      pin_variable(ir, &global, variable, false);
  }
}

}  // namespace

void mark_variables(llvm::Module& module, llvm::TargetMachine& machine) {
  // From OpenCL C 2.0 on, Clang reaches some variables through a cast to a generic pointer.
  run_passes(module, machine, "function(infer-address-spaces)");
  for (llvm::Function* function : source_functions(module)) {
    if (is_kernel(*function)) mark_globals(*function);
    if (is_kernel_stub(*function)) continue;
    for (llvm::Instruction* instruction :
         llvm::to_vector(llvm::make_pointer_range(llvm::instructions(*function)))) {
      if (calls_source_function(*instruction))
        mark_returned_value(*llvm::cast<llvm::CallInst>(instruction));
    }
    for (llvm::DbgVariableRecord* record : declarations_in(*function)) mark_local_variable(*record);
  }
}

}  // namespace clscope::frontend
