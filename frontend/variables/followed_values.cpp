#include "frontend/variables/followed_values.h"

#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

using llvm::Instruction;

constexpr unsigned kDeepestPart = 16;
constexpr std::size_t kMostFollowed = 64;

void add_parts(llvm::Value* whole, unsigned depth, std::vector<FollowedValue>& parts) {
  const auto* instruction = llvm::dyn_cast<Instruction>(whole);
  if (instruction == nullptr || llvm::isa<llvm::PHINode>(instruction) || depth > kDeepestPart)
    return;
  for (llvm::Value* part : passed_on(*instruction)) {
    if (llvm::isa<llvm::Constant>(part) || parts.size() >= kMostFollowed) continue;
    parts.emplace_back(part);
    add_parts(part, depth + 1, parts);
  }
}

}  // namespace

llvm::ArrayRef<llvm::Use> passed_on(const Instruction& instruction) {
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

FollowedValue::FollowedValue(llvm::Value* value) : value_(value) {
  const auto* sum = llvm::dyn_cast<llvm::BinaryOperator>(value);
  if (sum == nullptr || !sum->isAssociative()) return;
  sum_ = value;
  terms_ = {sum->getOperand(0), sum->getOperand(1)};
}

const llvm::Value* FollowedValue::now() const {
  const llvm::Value* value = value_;
  if (value == nullptr || llvm::isa<llvm::UndefValue>(value)) return nullptr;
  if (value != sum_) return value;
  const auto has = [&](const llvm::Value* term) {
    return llvm::is_contained(llvm::cast<llvm::User>(value)->operands(), term);
  };
  return has(terms_[0]) && has(terms_[1]) ? value : nullptr;
}

FollowedVariables follow_variables(llvm::Function& kernel) {
  FollowedVariables variables;
  for (Instruction& instruction : llvm::instructions(kernel)) {
    for (const llvm::DbgVariableRecord& record :
         llvm::filterDbgVars(instruction.getDbgRecordRange())) {
      if (record.isKillLocation() || record.isDbgDeclare() ||
          record.getNumVariableLocationOps() != 1 || !is_plain(*record.getExpression()))
        continue;
      FollowedVariable& variable = variables[record.getVariable()];
      llvm::Value* value = record.getVariableLocationOp(0);
      variable.is_used =
          variable.is_used || llvm::isa<llvm::Constant>(value) || !value->use_empty();
      if (variable.values.size() >= kMostFollowed) continue;
      variable.values.emplace_back(value);
      add_parts(value, 0, variable.parts);
    }
  }
  return variables;
}

}  // namespace clscope::frontend
