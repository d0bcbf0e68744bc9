#include "frontend/variables/value_trace.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

using llvm::Instruction;

// The operands that an instruction passes on without computing anything.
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

std::string text_of(const llvm::Constant& constant) {
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant);
      integer != nullptr && integer->getBitWidth() <= 64) {
    return integer->isOne() ? "1" : std::to_string(integer->getSExtValue());
  }
  llvm::SmallString<16> text;
  if (const auto* number = llvm::dyn_cast<llvm::ConstantFP>(&constant))
    number->getValue().toString(text, 6);
  return text.str().str();
}

void note_record(const llvm::DbgVariableRecord& record, VariableValues& known) {
  if (record.isKillLocation() || record.isDbgDeclare()) return;
  if (record.getNumVariableLocationOps() != 1 || !is_plain(*record.getExpression())) {
    known.is_derived = true;
    return;
  }
  const llvm::Value* value = record.getVariableLocationOp(0);
  const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  if (llvm::isa<llvm::AllocaInst, llvm::GlobalVariable, llvm::ConstantExpr>(value)) {
    known.is_address_of_object = true;
  } else if (constant != nullptr) {
    if (!llvm::is_contained(known.constants, text_of(*constant)))
      known.constants.push_back(text_of(*constant));
  } else if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(value)) {
    known.parameters.push_back(parameter->getArgNo());
  } else if (const auto* instruction = llvm::dyn_cast<Instruction>(value)) {
    known.values.push_back(tag_of(*instruction));
  }
}

}  // namespace

void ValueTrace::note_origins(const llvm::Function& kernel) {
  for (const Instruction& instruction : llvm::instructions(kernel)) {
    for (const llvm::DbgVariableRecord& record :
         llvm::filterDbgVars(instruction.getDbgRecordRange())) {
      if (record.isKillLocation() || record.isDbgDeclare() ||
          record.getNumVariableLocationOps() == 0)
        continue;
      const llvm::Value* value = record.getVariableLocationOp(0);
      if (!value->getType()->isPointerTy()) continue;
      const llvm::Value* base = llvm::getUnderlyingObjectAggressive(value);
      const auto* parameter = llvm::dyn_cast<llvm::Argument>(base);
      const PointerOrigin origin{parameter != nullptr ? parameter->getArgNo() : program::kNone,
                                 base->getName().str()};
      const auto [known, added] = origins.try_emplace(record.getVariable(), origin);
      if (!added && known->second != origin) known->second = {};
    }
  }
}

void ValueTrace::note_values(const llvm::Function& kernel) {
  for (const Instruction& instruction : llvm::instructions(kernel)) {
    for (const llvm::DbgVariableRecord& record :
         llvm::filterDbgVars(instruction.getDbgRecordRange())) {
      note_record(record, variables[record.getVariable()]);
    }
    if (instruction.getType()->isVoidTy()) continue;
    const Tag tag = tag_of(instruction);
    if (instruction.getDebugLoc()) by_site[site_of(*instruction.getDebugLoc())].push_back(tag);
    ValueFlow& made = flow[tag];
    for (const llvm::Value* operand : passed_on(instruction)) {
      if (const auto* source = llvm::dyn_cast<Instruction>(operand))
        made.operands.push_back(tag_of(*source));
      if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(operand))
        made.parameters.push_back(parameter->getArgNo());
    }
    for (const llvm::User* user : instruction.users())
      made.users.push_back(tag_of(*llvm::cast<Instruction>(user)));
    made.is_indexed =
        llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(instruction) &&
        !llvm::isa<llvm::Constant>(instruction.getOperand(instruction.getNumOperands() - 1));
  }
}

}  // namespace clscope::frontend
