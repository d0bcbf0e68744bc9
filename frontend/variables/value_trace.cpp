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

void note_value(const llvm::Value* value, VariableValues& known) {
  if (value == nullptr) return;
  const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  if (llvm::isa<llvm::AllocaInst, llvm::GlobalVariable, llvm::ConstantExpr>(value)) {
    known.is_address_of_object = true;
  } else if (constant != nullptr) {
    if (!llvm::is_contained(known.constants, text_of(*constant)))
      known.constants.push_back(text_of(*constant));
  } else if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(value)) {
    known.parameters.push_back(parameter->getArgNo());
  } else if (const auto* instruction = llvm::dyn_cast<Instruction>(value)) {
    if (tag_of(*instruction) != kNoTag) known.values.push_back(tag_of(*instruction));
  }
}

void note_record(const llvm::DbgVariableRecord& record, VariableValues& known) {
  if (record.isKillLocation() || record.isDbgDeclare()) return;
  if (record.getNumVariableLocationOps() != 1 || !is_direct_value(*record.getExpression())) {
    known.is_derived = true;
    return;
  }
  note_value(record.getVariableLocationOp(0), known);
}

}  // namespace

void ValueTrace::note_origin(const llvm::DIVariable* variable, const llvm::Value* value) {
  if (value == nullptr || !value->getType()->isPointerTy()) return;
  const llvm::Value* base = llvm::getUnderlyingObjectAggressive(value);
  const auto* parameter = llvm::dyn_cast<llvm::Argument>(base);
  const PointerOrigin origin{parameter != nullptr ? parameter->getArgNo() : program::kNone,
                             base->getName().str()};
  const auto [known, added] = origins.try_emplace(variable, origin);
  if (!added && known->second != origin) known->second = {};
}

void ValueTrace::note_origins(const llvm::Function& kernel, const TrackedVariables& tracked) {
  for (const Instruction& instruction : llvm::instructions(kernel)) {
    for (const llvm::DbgVariableRecord& record :
         llvm::filterDbgVars(instruction.getDbgRecordRange())) {
      if (record.isKillLocation() || record.isDbgDeclare() ||
          record.getNumVariableLocationOps() == 0)
        continue;
      note_origin(record.getVariable(), record.getVariableLocationOp(0));
    }
  }
  for (const auto& [variable, each] : tracked) {
    for (const TrackedValue& value : each.values) {
      note_origin(variable, value.now());
      // The back end replaces __local variables, so their addresses must be seen now.
      if (llvm::isa_and_present<llvm::Constant, llvm::AllocaInst>(value.now()))
        note_value(value.now(), variables[variable]);
    }
  }
}

void ValueTrace::note_tracked(const TrackedVariables& tracked) {
  for (const auto& [variable, each] : tracked) {
    VariableValues& known = variables[variable];
    known.was_used = each.is_used;
    for (const auto* values : {&each.values, &each.parts}) {
      if (!known.values.empty() || !known.parameters.empty()) break;
      for (const TrackedValue& value : *values) {
        if (values == &each.values || !llvm::isa_and_present<llvm::Constant>(value.now()))
          note_value(value.now(), known);
      }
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
    for (const llvm::Value* operand : copied_operands(instruction)) {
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
