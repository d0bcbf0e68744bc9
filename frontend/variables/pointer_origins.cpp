#include "frontend/variables/pointer_origins.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

namespace clscope::frontend {

PointerOrigins find_pointer_origins(const Recipes& recipes) {
  PointerOrigins origins;
  for (const Assignment& assignment : recipes.assignments()) {
    const Recipe* recipe = assignment.operands.empty() ? nullptr : assignment.operands[0];
    if (recipe == nullptr || !recipe->type->isPointerTy()) continue;
    const bool is_fixed = assignment.operands.size() == 1 &&
                          llvm::isa_and_present<llvm::Constant, llvm::AllocaInst>(recipe->value);
    while (recipe->value == nullptr && recipe->opcode != 0 && !recipe->operands.empty() &&
           recipe->opcode != llvm::Instruction::Select && recipe->operands[0]->type->isPointerTy())
      recipe = recipe->operands[0];
    if (recipe->value == nullptr || llvm::isa<llvm::UndefValue>(recipe->value)) continue;
    const llvm::Value* base = llvm::getUnderlyingObjectAggressive(recipe->value);
    const auto* parameter = llvm::dyn_cast<llvm::Argument>(base);
    const PointerOrigin origin{parameter != nullptr ? parameter->getArgNo() : program::kNone,
                               base->getName().str(), is_fixed};
    PointerOrigin& known = origins.try_emplace(assignment.variable, origin).first->second;
    if (known.parameter != origin.parameter || known.holder != origin.holder) known = {};
    known.is_fixed = known.is_fixed && is_fixed;
  }
  return origins;
}

}  // namespace clscope::frontend
