#include "frontend/variables/tracked_values.h"

#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

using llvm::Instruction;

constexpr unsigned kDeepestPart = 16;
constexpr std::size_t kMostTracked = 64;

void add_parts(llvm::Value* whole, unsigned depth, std::vector<TrackedValue>& parts) {
  const auto* instruction = llvm::dyn_cast<Instruction>(whole);
  if (instruction == nullptr || llvm::isa<llvm::PHINode>(instruction) || depth > kDeepestPart)
    return;
  for (llvm::Value* part : copied_operands(*instruction)) {
    if (llvm::isa<llvm::Constant>(part) || parts.size() >= kMostTracked) continue;
    parts.emplace_back(part);
    add_parts(part, depth + 1, parts);
  }
}

}  // namespace

llvm::ArrayRef<llvm::Use> copied_operands(const Instruction& instruction) {
  const llvm::ArrayRef<llvm::Use> operands(instruction.op_begin(), instruction.op_end());
  switch (instruction.getOpcode()) {
    case Instruction::PHI: return operands;
    case Instruction::InsertElement:
    case Instruction::InsertValue:
    case Instruction::ShuffleVector: return operands.take_front(2);
    case Instruction::ExtractElement:
    case Instruction::ExtractValue:
    case Instruction::Freeze:
    case Instruction::Trunc:
    case Instruction::ZExt:
    case Instruction::SExt:
    case Instruction::BitCast:
    case Instruction::PtrToInt:
    case Instruction::IntToPtr:
    case Instruction::AddrSpaceCast: return operands.take_front(1);
    default: return {};
  }
}

TrackedValue::TrackedValue(llvm::Value* value) : value_(value) {
  const auto* sum = llvm::dyn_cast<llvm::BinaryOperator>(value);
  if (sum == nullptr || !sum->isAssociative()) return;
  sum_ = value;
  terms_ = {sum->getOperand(0), sum->getOperand(1)};
}

const llvm::Value* TrackedValue::now() const {
  const llvm::Value* value = value_;
  if (value == nullptr || llvm::isa<llvm::UndefValue>(value)) return nullptr;
  if (value != sum_) return value;
  const auto has = [&](const llvm::Value* term) {
    return llvm::is_contained(llvm::cast<llvm::User>(value)->operands(), term);
  };
  return has(terms_[0]) && has(terms_[1]) ? value : nullptr;
}

TrackedVariables track_variables(llvm::Function& kernel) {
  TrackedVariables variables;
  for (Instruction& instruction : llvm::instructions(kernel)) {
    for (const llvm::DbgVariableRecord& record :
         llvm::filterDbgVars(instruction.getDbgRecordRange())) {
      if (record.isKillLocation() || record.isDbgDeclare() ||
          record.getNumVariableLocationOps() != 1 || !is_direct_value(*record.getExpression()))
        continue;
      TrackedVariable& variable = variables[record.getVariable()];
      llvm::Value* value = record.getVariableLocationOp(0);
      variable.is_used =
          variable.is_used || llvm::isa<llvm::Constant>(value) || !value->use_empty();
      if (variable.values.size() >= kMostTracked) continue;
      variable.values.emplace_back(value);
      add_parts(value, 0, variable.parts);
    }
  }
  return variables;
}

}  // namespace clscope::frontend
