#include "frontend/checks/operation_marks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "frontend/checks/markers.h"
#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

using program::Notice;

bool is_real(const llvm::Value* value) { return value->getType()->isFPOrFPVectorTy(); }
bool is_number(const llvm::Value* value) {
  return is_real(value) || value->getType()->isIntOrIntVectorTy();
}

// A built-in that computes numbers from floating-point ones, as sin does. Those that only move
// their arguments' bits, between components or lanes or to memory, are left out.
bool is_maths_call(const llvm::Instruction& instruction) {
  const llvm::StringRef name = builtin_called_by(instruction);
  const auto is_prefix = [&](const char* prefix) { return name.starts_with(prefix); };
  constexpr std::array kMovers = {"select",    "bitselect",  "shuffle",    "atom",
                                  "sub_group", "work_group", "read_image", "amd_"};
  return !name.empty() && is_number(&instruction) && llvm::none_of(kMovers, is_prefix) &&
         llvm::any_of(llvm::cast<llvm::CallInst>(instruction).args(), is_real);
}

// The library branches on its arguments and indexes tables with them, also for a component that
// nothing uses. So it is given initialised arguments, and its result inherits their state.
void pass_shadows_around(llvm::CallInst& call) {
  const llvm::StringRef name = builtin_called_by(call);
  // It has no branch, and ignores a fourth component.
  if (name == "cross") return;
  llvm::IRBuilder<> ir(&call);
  llvm::SmallVector<llvm::Value*> sources{llvm::PoisonValue::get(call.getType())};
  for (llvm::Use& argument : call.args()) {
    if (!is_number(argument)) continue;
    sources.push_back(argument);
    argument = call_marker(ir, kShadowFrom + ".all", argument->getType(), argument.get(),
                           MarkerEffect::none);
  }
  ir.SetInsertPoint(call.getNextNode());
  ir.SetCurrentDebugLocation(call.getDebugLoc());
  llvm::CallInst* result =
      call_marker(ir, kShadowFrom + (name.ends_with("normalize") ? ".all" : ".each"),
                  call.getType(), sources, MarkerEffect::none);
  call.replaceAllUsesWith(result);
  result->setArgOperand(0, &call);
}

// As Notification::text. Empty for an instruction that can make neither a NaN nor an infinity, and
// is no division.
std::string operation_text(const llvm::Instruction& instruction) {
  using llvm::Instruction;
  switch (instruction.getOpcode()) {
    case Instruction::FAdd: return "{} + {}";
    case Instruction::FSub: return "{} - {}";
    case Instruction::FMul: return "{} * {}";
    case Instruction::FDiv:
    case Instruction::SDiv:
    case Instruction::UDiv: return "{} / {}";
    case Instruction::SRem:
    case Instruction::URem: return "{} % {}";
    case Instruction::FPTrunc:
      return instruction.getType()->getScalarType()->isHalfTy() ? "(half){}" : "(float){}";
    default: break;
  }
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (intrinsic != nullptr && intrinsic->getIntrinsicID() == llvm::Intrinsic::fmuladd)
    return "{} * {} + {}";
  if (!is_maths_call(instruction) || !is_real(&instruction)) return "";
  const std::vector<llvm::StringRef> operands(
      llvm::count_if(llvm::cast<llvm::CallInst>(instruction).args(), is_number), "{}");
  return builtin_called_by(instruction).str() + "(" + llvm::join(operands, ", ") + ")";
}

void mark_value(llvm::Instruction& instruction) {
  const std::string text = operation_text(instruction);
  if (text.empty()) return;
  llvm::SmallVector<llvm::Value*> values{&instruction};
  llvm::copy_if(instruction.operand_values(), std::back_inserter(values), is_number);
  llvm::IRBuilder<> ir(instruction.getNextNode());
  ir.SetCurrentDebugLocation(instruction.getDebugLoc());
  notify(ir, is_real(&instruction) ? Notice::not_finite : Notice::division_by_zero, values, text);
}

// Where Clang keeps the function's result until it returns, if anywhere.
llvm::Value* result_slot(llvm::Function& function, const llvm::ReturnInst& end) {
  if (function.hasStructRetAttr()) return function.getArg(0);
  auto* load = llvm::dyn_cast_or_null<llvm::LoadInst>(end.getReturnValue());
  return load != nullptr
             ? llvm::dyn_cast<llvm::AllocaInst>(load->getPointerOperand()->stripPointerCasts())
             : nullptr;
}

// The instructions that may write the slot. Nothing if the slot is also a variable of the source,
// whose own marks then say whether it was written.
std::optional<std::vector<llvm::Instruction*>> writers_of(llvm::Value* slot) {
  std::vector<llvm::Instruction*> writers;
  llvm::SetVector<llvm::Value*> addresses;
  addresses.insert(slot);
  for (std::size_t next = 0; next < addresses.size(); ++next) {
    if (!llvm::findDVRDeclares(addresses[next]).empty()) return std::nullopt;
    for (llvm::User* user : addresses[next]->users()) {
      if (llvm::isa<llvm::AddrSpaceCastInst, llvm::GetElementPtrInst>(user)) {
        addresses.insert(user);
      } else if (!llvm::isa<llvm::LoadInst>(user)) {
        writers.push_back(llvm::cast<llvm::Instruction>(user));
      }
    }
  }
  return writers;
}

// C lets a function end without `return` so long as its result is not used.
void mark_missing_return(llvm::Function& function, llvm::ReturnInst& end) {
  llvm::Value* slot = result_slot(function, end);
  const auto uses_result = [](const llvm::User* call) { return !call->use_empty(); };
  if (slot == nullptr ||
      (!function.hasStructRetAttr() && llvm::none_of(function.users(), uses_result)))
    return;
  const auto writers = writers_of(slot);
  if (!writers) return;
  llvm::IRBuilder<> ir(function.getContext());
  ir.SetInsertPointPastAllocas(&function);
  ir.SetCurrentDebugLocation({});
  llvm::Value* is_missing = ir.CreateAlloca(ir.getInt1Ty());
  ir.CreateStore(ir.getTrue(), is_missing);
  // With an undefined result, LLVM would take the way to it for one that is never taken.
  if (const auto* own = llvm::dyn_cast<llvm::AllocaInst>(slot))
    ir.CreateStore(llvm::Constant::getNullValue(own->getAllocatedType()), slot);
  for (llvm::Instruction* writer : *writers) {
    ir.SetInsertPoint(llvm::isa<llvm::PHINode>(writer) ? writer->getParent()->getTerminator()
                                                       : writer);
    ir.CreateStore(ir.getFalse(), is_missing);
  }
  ir.SetInsertPoint(&end);
  notify(ir, Notice::missing_return, ir.CreateLoad(ir.getInt1Ty(), is_missing),
         function.getSubprogram()->getName());
}

}  // namespace

void mark_operations(llvm::Module& module, bool checks_values) {
  for (llvm::Function* function : source_functions(module)) {
    for (llvm::Instruction* instruction :
         llvm::to_vector(llvm::make_pointer_range(llvm::instructions(*function)))) {
      if (auto* end = llvm::dyn_cast<llvm::ReturnInst>(instruction))
        mark_missing_return(*function, *end);
      if (checks_values) mark_value(*instruction);
      if (is_maths_call(*instruction))
        pass_shadows_around(*llvm::cast<llvm::CallInst>(instruction));
    }
  }
}

}  // namespace clscope::frontend
