#include "frontend/passes/function_attributes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

void prepare_kernel(llvm::Function& kernel, const program::Target& target) {
  if (!kernel.hasMetadata("reqd_work_group_size")) {
    kernel.addFnAttr("amdgpu-flat-work-group-size",
                     "1," + std::to_string(group_size_limit(kernel, target)));
  }
  if (!target.is_vliw && target.max_vector_registers < 256) {
    kernel.addFnAttr("amdgpu-num-vgpr", std::to_string(target.max_vector_registers));
  }
}

// Also drops the function's target attributes, so that the built-in library's code takes on the
// kernel's chip.
void force_inlining(llvm::Function& function) {
  function.setLinkage(llvm::Function::InternalLinkage);
  function.removeFnAttr(llvm::Attribute::NoInline);
  function.removeFnAttr("target-cpu");
  function.removeFnAttr("target-features");
  function.addFnAttr(llvm::Attribute::AlwaysInline);
}

// The library reaches some intrinsics through ordinary declarations. Clang takes any such call for
// one that lanes must make together, and LLVM will not unroll a loop of unknown length around that.
void prepare_call(llvm::CallBase& call) {
  call.removeFnAttr(llvm::Attribute::NoInline);
  llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr || !callee->isIntrinsic()) return;
  callee->setAttributes(llvm::Intrinsic::getAttributes(call.getContext(), callee->getIntrinsicID(),
                                                       callee->getFunctionType()));
  if (!callee->isConvergent()) call.setNotConvergent();
}

// libclc writes atomic_inc and atomic_dec as uinc_wrap and udec_wrap. AMD's library adds or
// subtracts 1, which LLVM's atomic optimiser can merge into one atomic for the whole wave.
void count_by_adding(llvm::AtomicRMWInst& update) {
  using Rmw = llvm::AtomicRMWInst;
  const Rmw::BinOp op = update.getOperation();
  const auto* limit = llvm::dyn_cast<llvm::Constant>(update.getValOperand());
  if ((op != Rmw::UIncWrap && op != Rmw::UDecWrap) || limit == nullptr || !limit->isAllOnesValue())
    return;
  update.setOperation(op == Rmw::UIncWrap ? Rmw::Add : Rmw::Sub);
  update.setOperand(1, llvm::ConstantInt::get(update.getType(), 1));
}

}  // namespace

void prepare_functions(llvm::Module& module, const program::Target& target, bool flush_denormals) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
    if (flush_denormals) function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
    if (is_kernel(function)) {
      prepare_kernel(function, target);
    } else {
      force_inlining(function);
    }
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) prepare_call(*call);
      if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
        count_by_adding(*update);
        // Without this, LLVM makes a compare-and-swap loop even where the chip can add floats.
        if (update->getOperation() == llvm::AtomicRMWInst::FAdd)
          update->setMetadata("amdgpu.ignore.denormal.mode",
                              llvm::MDNode::get(module.getContext(), {}));
      }
    }
  }
  for (llvm::GlobalVariable& global : module.globals()) {
    const bool is_special =
        global.getName().starts_with("llvm.") || global.getName().starts_with("__clscope_");
    if (!global.isDeclaration() && !is_special)
      global.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

bool may_flush_subnormals(const llvm::Function& kernel) {
  const auto is_double = [](const llvm::Value* value) {
    return value->getType()->getScalarType()->isDoubleTy();
  };
  return kernel.getDenormalMode(llvm::APFloat::IEEEsingle()).outputsAreZero() &&
         llvm::none_of(llvm::instructions(kernel), [&](const llvm::Instruction& each) {
           return llvm::any_of(each.operand_values(), is_double);
         });
}

}  // namespace clscope::frontend
