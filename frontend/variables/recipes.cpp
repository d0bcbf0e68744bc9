#include "frontend/variables/recipes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace clscope::frontend {
namespace {

using llvm::Instruction;

constexpr unsigned kDeepestRecipe = 16;

// The edge that closes the loop, if the phi grows by a sum on each trip.
std::optional<unsigned> closing_edge_of(const llvm::PHINode& phi) {
  for (unsigned edge = 0; phi.getNumIncomingValues() == 2 && edge < 2; ++edge) {
    const auto* next = llvm::dyn_cast<Instruction>(phi.getIncomingValue(edge));
    if (next != nullptr && next->getNumOperands() == 2 && next->getOperand(0) == &phi &&
        llvm::is_contained<unsigned>(
            {Instruction::Add, Instruction::Sub, Instruction::GetElementPtr}, next->getOpcode()) &&
        phi.getIncomingBlock(edge)->getTerminator()->hasMetadata(llvm::LLVMContext::MD_loop))
      return edge;
  }
  return std::nullopt;
}

}  // namespace

const llvm::DILocation* start_of_loop(const llvm::MDNode* loop) {
  for (const llvm::MDOperand& operand : loop->operands()) {
    if (const auto* location = llvm::dyn_cast_or_null<llvm::DILocation>(operand)) return location;
  }
  return nullptr;
}

const llvm::Value* Recipe::survivor() const {
  const llvm::Value* now = value;
  if (now == nullptr || llvm::isa<llvm::UndefValue>(now)) return nullptr;
  if (now != original || opcode == 0 || opcode == Instruction::PHI) return now;
  const auto* instruction = llvm::cast<Instruction>(now);
  const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(now);
  if (comparison != nullptr && comparison->getPredicate() != variant) return nullptr;
  const bool has_its_operands = llvm::all_of(operands, [&](const Recipe* operand) {
    return llvm::is_contained(instruction->operands(), operand->value);
  });
  return has_its_operands ? now : nullptr;
}

void Recipes::note_operands(Instruction& instruction, Recipe& recipe, unsigned depth) {
  llvm::SmallVector<llvm::Value*, 3> operands(instruction.operands());
  if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
    const std::optional<unsigned> edge = closing_edge_of(*phi);
    if (!edge) return;
    operands = {phi->getIncomingValue(1 - *edge), phi->getIncomingValue(*edge)};
    recipe.loop =
        phi->getIncomingBlock(*edge)->getTerminator()->getMetadata(llvm::LLVMContext::MD_loop);
  } else if (auto* address = llvm::dyn_cast<llvm::GEPOperator>(&instruction)) {
    const llvm::DataLayout& layout = instruction.getDataLayout();
    const unsigned bits = layout.getIndexTypeSizeInBits(address->getType());
    llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> indices;
    llvm::APInt offset(bits, 0);
    if (address->getType()->isVectorTy() || !address->collectOffset(layout, bits, indices, offset))
      return;
    operands = {address->getPointerOperand()};
    recipe.numbers = {offset.getSExtValue()};
    for (const auto& [index, scale] : indices) {
      operands.push_back(index);
      recipe.numbers.push_back(scale.getSExtValue());
    }
  } else if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    if (!call->doesNotAccessMemory() || call->isConvergent()) return;
    recipe.variant = call->getIntrinsicID();
    operands.pop_back();
  } else if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
    llvm::append_range(recipe.numbers, shuffle->getShuffleMask());
  } else if (const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&instruction)) {
    recipe.variant = comparison->getPredicate();
  } else if (!llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::SelectInst,
                        llvm::FreezeInst, llvm::InsertElementInst, llvm::ExtractElementInst>(
                 instruction)) {
    return;
  }
  recipe.opcode = instruction.getOpcode();
  for (llvm::Value* operand : operands) recipe.operands.push_back(recipe_of(operand, depth + 1));
}

const Recipe* Recipes::recipe_of(llvm::Value* value, unsigned depth) {
  if (const Recipe* known = in_this_stage_.lookup(value)) return known;
  Recipe& recipe = recipes_.emplace_back(Recipe{value, value, value->getType()});
  in_this_stage_[value] = &recipe;
  auto* instruction = llvm::dyn_cast<Instruction>(value);
  if (instruction != nullptr && depth < kDeepestRecipe) note_operands(*instruction, recipe, depth);
  return &recipe;
}

void Recipes::note(llvm::Function& kernel) {
  for (Instruction& instruction : llvm::instructions(kernel)) {
    for (const llvm::DbgVariableRecord& record :
         llvm::filterDbgVars(instruction.getDbgRecordRange())) {
      if (record.isKillLocation() || record.isDbgDeclare()) continue;
      Assignment& assignment =
          assignments_.emplace_back(Assignment{record.getVariable(),
                                               record.getDebugLoc().getInlinedAt(),
                                               record.getExpression(),
                                               {},
                                               is_unoptimised_});
      for (llvm::Value* operand : record.location_ops()) {
        assignment.operands.push_back(recipe_of(operand, 0));
        // The record of a value that was deleted names that value's operands.
        if (record.getExpression()->isImplicit() && !is_unoptimised_) continue;
        assignment.is_used =
            assignment.is_used || llvm::isa<llvm::Constant>(operand) || !operand->use_empty();
      }
    }
  }
  in_this_stage_.clear();
  is_unoptimised_ = false;
}

}  // namespace clscope::frontend
