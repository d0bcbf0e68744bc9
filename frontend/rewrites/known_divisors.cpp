#include "frontend/rewrites/known_divisors.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace clscope::frontend {
namespace {

constexpr const char* kDivisionMark = "clscope.division";
// On a `freeze` of a size: the constant that it is in this launch.
constexpr const char* kKnownValue = "clscope.known";
constexpr unsigned kDeepestDivisor = 8;

std::optional<std::uint64_t> launch_size_of(const llvm::CallInst& call,
                                            const program::Rewrite& launch) {
  const llvm::Function* callee = call.getCalledFunction();
  const auto* axis =
      call.arg_size() == 1 ? llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(0)) : nullptr;
  if (callee == nullptr || axis == nullptr || axis->uge(3)) return std::nullopt;
  const std::uint64_t global = launch.global_size.at(axis->getZExtValue());
  const std::uint64_t group = launch.group_size.at(axis->getZExtValue());
  if (callee->getName() == "_Z15get_global_sizej") return global;
  if (callee->getName() == "_Z14get_local_sizej") return group;
  if (callee->getName() == "_Z14get_num_groupsj") return (global + group - 1) / group;
  return std::nullopt;
}

// Null if the value can differ within the launch.
llvm::Constant* value_in_launch(llvm::Value& value, const program::Rewrite& launch,
                                const llvm::DataLayout& layout, unsigned depth = 0) {
  if (auto* constant = llvm::dyn_cast<llvm::Constant>(&value)) return constant;
  if (const auto* argument = llvm::dyn_cast<llvm::Argument>(&value)) {
    const std::string& bytes = launch.arguments.at(argument->getArgNo());
    if (bytes.empty() || !value.getType()->isIntOrIntVectorTy()) return nullptr;
    return llvm::ConstantFoldLoadFromConst(
        llvm::ConstantDataArray::getString(value.getContext(), bytes, /*AddNull=*/false),
        value.getType(), layout);
  }
  auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value);
  if (instruction == nullptr || llvm::isa<llvm::PHINode>(value) || depth == kDeepestDivisor)
    return nullptr;
  if (const llvm::MDNode* known = instruction->getMetadata(kKnownValue))
    return llvm::mdconst::extract<llvm::Constant>(known->getOperand(0));
  llvm::SmallVector<llvm::Constant*> operands;
  for (llvm::Value* operand : instruction->operand_values()) {
    operands.push_back(value_in_launch(*operand, launch, layout, depth + 1));
    if (operands.back() == nullptr) return nullptr;
  }
  return llvm::ConstantFoldInstOperands(instruction, operands, layout);
}

}  // namespace

void mark_division(llvm::Instruction& division) {
  division.setMetadata(kDivisionMark, llvm::MDNode::get(division.getContext(), {}));
}

void mark_launch_sizes(llvm::Module& module, const program::Rewrite& launch) {
  std::vector<std::pair<llvm::CallInst*, std::uint64_t>> sizes;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& each : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&each);
      if (const auto size = call != nullptr ? launch_size_of(*call, launch) : std::nullopt)
        sizes.emplace_back(call, *size);
    }
  }
  for (const auto& [call, size] : sizes) {
    auto* marked = new llvm::FreezeInst(call, "", std::next(call->getIterator()));
    marked->setDebugLoc(call->getDebugLoc());
    llvm::Metadata* known =
        llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(call->getType(), size));
    marked->setMetadata(kKnownValue, llvm::MDNode::get(module.getContext(), known));
    call->replaceUsesWithIf(marked, [&](llvm::Use& use) { return use.getUser() != marked; });
  }
}

bool make_divisors_constant(llvm::Module& module, const program::Rewrite& launch) {
  bool has_changed = false;
  for (llvm::Instruction& each : llvm::instructions(*module.getFunction(launch.kernel))) {
    if (!each.hasMetadata(kDivisionMark) || llvm::isa<llvm::Constant>(each.getOperand(1))) continue;
    llvm::Constant* divisor = value_in_launch(*each.getOperand(1), launch, module.getDataLayout());
    if (divisor == nullptr || divisor->isZeroValue()) continue;
    each.setOperand(1, divisor);
    has_changed = true;
  }
  return has_changed;
}

}  // namespace clscope::frontend
