#include "frontend/rewrites/costly_operations.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "frontend/ir_support.h"
#include "frontend/opencl_c/linking.h"
#include "frontend/rewrites/known_divisors.h"

namespace clscope::frontend {
namespace {

using program::CostlyKind;

// The name of the built-in that it calls, if that has a native_ relative. Otherwise null.
const char* precise_function(const llvm::Instruction& each) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&each);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee == nullptr) return nullptr;
  for (const char* name : kWithNativeForms) {
    if (is_float_built_in(*callee, name)) return name;
  }
  return is_float_built_in(*callee, "pow") ? "pow" : nullptr;
}

// The operator as the source has it. Empty for what is no arithmetic on integers.
std::string integer_operator(const llvm::Instruction& each) {
  using Code = llvm::Instruction;
  switch (each.getOpcode()) {
    case Code::Add: return "+";
    case Code::Sub: return "-";
    case Code::Mul: return "*";
    case Code::UDiv:
    case Code::SDiv: return "/";
    case Code::URem:
    case Code::SRem: return "%";
    case Code::ICmp: return "<";
    default: return "";
  }
}

std::vector<std::pair<CostlyKind, std::string>> costs_of(const llvm::Instruction& each) {
  if (const char* function = precise_function(each)) return {{CostlyKind::function, function}};
  if (each.getOpcode() == llvm::Instruction::FDiv) {
    if (!each.getType()->getScalarType()->isFloatTy() || each.hasApproxFunc()) return {};
    return {{CostlyKind::float_division, "/"}};
  }
  std::vector<std::pair<CostlyKind, std::string>> costs;
  const std::string name = integer_operator(each);
  if (each.isIntDivRem() && !llvm::isa<llvm::Constant>(each.getOperand(1)))
    costs.emplace_back(CostlyKind::integer_division, name);
  if (!name.empty() && each.getOperand(0)->getType()->getScalarType()->isIntegerTy(64))
    costs.emplace_back(CostlyKind::wide_integer, name);
  return costs;
}

void call_native_function(llvm::CallInst& call) {
  call.setCalledOperand(native_form_of(*call.getCalledFunction(), precise_function(call)));
}

void narrow_to_32_bits(llvm::Instruction& wide) {
  llvm::IRBuilder<> builder(&wide);
  llvm::Type* type = wide.getOperand(0)->getType();
  llvm::Instruction* narrow = wide.clone();
  for (llvm::Use& operand : narrow->operands())
    operand = builder.CreateTrunc(operand, type->getWithNewBitWidth(32));
  llvm::Value* result = narrow;
  if (llvm::isa<llvm::ICmpInst>(wide)) {
    builder.Insert(narrow);
  } else {
    const bool is_signed = wide.isIntDivRem() ? wide.getOpcode() == llvm::Instruction::SDiv ||
                                                    wide.getOpcode() == llvm::Instruction::SRem
                                              : wide.hasNoSignedWrap();
    narrow->mutateType(type->getWithNewBitWidth(32));
    narrow->dropPoisonGeneratingFlags();
    result = builder.CreateIntCast(builder.Insert(narrow), type, is_signed);
  }
  wide.replaceAllUsesWith(result);
  wide.eraseFromParent();
}

void replace_operation(llvm::Instruction& each, CostlyKind kind) {
  switch (kind) {
    case CostlyKind::function: return call_native_function(llvm::cast<llvm::CallInst>(each));
    case CostlyKind::float_division:
      each.setHasApproxFunc(true);
      each.setHasAllowReciprocal(true);
      return;
    case CostlyKind::integer_division: return mark_division(each);
    case CostlyKind::wide_integer: return narrow_to_32_bits(each);
  }
}

}  // namespace

void CostlyOperations::read_source(llvm::Module& module) {
  std::set<Line> to_rewrite;
  for (const program::Frame& frame : rewrite_.lines) to_rewrite.insert(line_of(frame));
  if (!rewrite_.kernel.empty()) {
    for (llvm::Function* kernel : kernels_of(module)) {
      if (kernel->getName() != rewrite_.kernel && kernel->use_empty()) kernel->eraseFromParent();
    }
  }
  program::SiteTable sites;
  SiteFinder finder(sites);
  for (llvm::Function& function : module) {
    for (llvm::Instruction& each : llvm::make_early_inc_range(llvm::instructions(function))) {
      const auto costs = costs_of(each);
      if (costs.empty()) continue;
      const program::SiteId site = finder.site_of(each.getDebugLoc());
      if (site == program::SiteId::none) continue;
      const Line line = line_of(sites[site].frame);
      found_[line].insert(costs.begin(), costs.end());
      if (to_rewrite.contains(line) &&
          llvm::is_contained(llvm::make_first_range(costs), rewrite_.replaces))
        replace_operation(each, rewrite_.replaces);
    }
  }
  if (rewrite_.replaces == CostlyKind::integer_division) mark_launch_sizes(module, rewrite_);
}

void CostlyOperations::fold_divisors(llvm::Module& module) const {
  if (rewrite_.replaces == CostlyKind::integer_division &&
      !make_divisors_constant(module, rewrite_))
    throw program::BuildError("no divisor is the same throughout the launch");
}

void CostlyOperations::add_to(program::Program& program) const {
  for (program::Kernel& kernel : program.kernels) {
    const std::vector<program::Site>& sites = kernel.code.sites.sites;
    for (std::size_t index = 1; index < sites.size(); ++index) {
      const auto site = static_cast<program::SiteId>(index);
      const auto found = found_.find(line_of(sites[index].frame));
      if (sites[index].first_alike != site || found == found_.end()) continue;
      for (const auto& [kind, name] : found->second)
        kernel.costly_operations.push_back({kind, site, name});
    }
  }
}

}  // namespace clscope::frontend
