#include "frontend/ir_support.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace clscope::frontend {

bool is_kernel(const llvm::Function& function) {
  return function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL && !function.isDeclaration();
}

std::vector<llvm::Function*> kernels_of(llvm::Module& module) {
  std::vector<llvm::Function*> kernels;
  for (llvm::Function& function : module) {
    if (is_kernel(function)) kernels.push_back(&function);
  }
  return kernels;
}

std::array<std::uint32_t, 3> xyz_of(const llvm::MDNode& node) {
  std::array<std::uint32_t, 3> numbers{};
  for (unsigned index = 0; index < 3; ++index) {
    numbers.at(index) =
        llvm::mdconst::extract<llvm::ConstantInt>(node.getOperand(index))->getZExtValue();
  }
  return numbers;
}

std::uint32_t group_size_limit(const llvm::Function& kernel, const program::Target& target) {
  // Clang gives this range to a kernel that states none.
  const llvm::StringRef range =
      kernel.getFnAttribute("amdgpu-flat-work-group-size").getValueAsString();
  std::uint32_t most = 0;
  if (range == "1,256" || range.split(',').second.getAsInteger(10, most))
    return target.max_group_size;
  return std::min(most, target.max_required_group_size);
}

const llvm::Value* address_of(const llvm::Instruction& instruction) {
  if (const auto* atomic = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    return atomic->getPointerOperand();
  }
  if (const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
    return exchange->getPointerOperand();
  }
  return llvm::getLoadStorePointerOperand(&instruction);
}

bool is_direct_value(const llvm::DIExpression& expression) {
  namespace dwarf = llvm::dwarf;
  return llvm::all_of(expression.expr_ops(), [](const llvm::DIExpression::ExprOperand& step) {
    return step.getOp() == dwarf::DW_OP_LLVM_fragment ||
           step.getOp() == dwarf::DW_OP_LLVM_convert || step.getOp() == dwarf::DW_OP_stack_value ||
           (step.getOp() == dwarf::DW_OP_LLVM_arg && step.getArg(0) == 0);
  });
}

std::vector<const llvm::GlobalVariable*> globals_used_by(const llvm::Function& function) {
  std::vector<const llvm::GlobalVariable*> globals;
  llvm::SmallPtrSet<const llvm::Value*, 32> seen;
  std::vector<const llvm::User*> work;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    work.push_back(&instruction);
    while (!work.empty()) {
      const llvm::User* user = work.back();
      work.pop_back();
      for (const llvm::Value* operand : user->operands()) {
        const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(operand);
        const bool is_composite = llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(operand);
        if ((global == nullptr && !is_composite) || !seen.insert(operand).second) continue;
        if (global != nullptr) globals.push_back(global);
        work.push_back(llvm::cast<llvm::User>(operand));
      }
    }
  }
  return globals;
}

}  // namespace clscope::frontend
