#include "frontend/passes/printf_lowering.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "frontend/ir_support.h"
#include "program/build.h"

namespace clscope::frontend {
namespace {

llvm::FunctionCallee reserve_function(llvm::Module& module) {
  llvm::IRBuilder<> types(module.getContext());
  return module.getOrInsertFunction("__clscope_printf_reserve", types.getPtrTy(kGlobal),
                                    types.getInt32Ty());
}

llvm::SmallVector<llvm::CallInst*> printf_calls(llvm::Module& module) {
  llvm::SmallVector<llvm::CallInst*> calls;
  if (llvm::Function* function = module.getFunction("printf")) {
    for (llvm::User* user : function->users()) {
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) calls.push_back(call);
    }
  }
  return calls;
}

program::PrintfValue describe(const llvm::Value& value, const llvm::CallInst& call) {
  llvm::Type* type = value.getType();
  if (type->isAggregateType())
    throw program::BuildError("printf cannot print a struct", stack_of(call));
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return {static_cast<std::uint8_t>(call.getDataLayout().getTypeStoreSize(type->getScalarType())),
          static_cast<std::uint8_t>(vector != nullptr ? vector->getNumElements() : 1),
          type->isFPOrFPVectorTy()};
}

program::PrintfCall lower_call(llvm::CallInst& call, std::uint32_t index) {
  llvm::StringRef format;
  const bool is_literal = llvm::getConstantStringInfo(call.getArgOperand(0), format);
  const unsigned first_value = is_literal ? 1 : 0;
  program::PrintfCall lowered{.format = format.str(), .takes_format = !is_literal};
  std::vector<std::uint32_t> offsets;
  std::uint32_t bytes = 4;
  for (const llvm::Value* value : llvm::drop_begin(call.args(), first_value)) {
    const program::PrintfValue& described = lowered.values.emplace_back(describe(*value, call));
    offsets.push_back(bytes);
    bytes += llvm::alignTo(described.element_bytes * described.count, 4);
  }

  llvm::IRBuilder<> ir(&call);
  llvm::Value* record = ir.CreateCall(reserve_function(*call.getModule()), ir.getInt32(bytes));
  llvm::Value* has_room = ir.CreateIsNotNull(record);
  call.replaceAllUsesWith(ir.CreateSelect(has_room, ir.getInt32(0), ir.getInt32(~0U)));
  ir.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(has_room, &call, false));
  ir.CreateAlignedStore(ir.getInt32(index + 1), record, llvm::Align(4));
  for (std::size_t value = 0; value < offsets.size(); ++value) {
    ir.CreateAlignedStore(call.getArgOperand(first_value + value),
                          ir.CreatePtrAdd(record, ir.getInt64(offsets[value])), llvm::Align(4));
  }
  call.eraseFromParent();
  return lowered;
}

}  // namespace

bool prepare_printf(llvm::Module& module) {
  const auto calls = printf_calls(module);
  if (calls.empty()) return false;
  // Nothing calls the function yet, so a global refers to it. Otherwise the linker would leave it
  // out, or the inliner's clean-up would remove it.
  auto* function = llvm::cast<llvm::Constant>(reserve_function(module).getCallee());
  auto* anchor = llvm::cast<llvm::GlobalVariable>(
      module.getOrInsertGlobal("__clscope_printf_anchor", function->getType()));
  anchor->setInitializer(function);
  return true;
}

std::vector<program::PrintfCall> lower_printf(llvm::Module& module) {
  std::vector<program::PrintfCall> lowered;
  for (llvm::CallInst* call : printf_calls(module)) {
    if (is_kernel(*call->getFunction())) lowered.push_back(lower_call(*call, lowered.size()));
  }
  module.getNamedGlobal("__clscope_printf_anchor")->eraseFromParent();
  return lowered;
}

}  // namespace clscope::frontend
