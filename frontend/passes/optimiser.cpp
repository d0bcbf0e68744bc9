#include "frontend/passes/optimiser.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

void prepare_kernel(llvm::Function& kernel, const program::Target& target) {
  if (!kernel.hasMetadata("reqd_work_group_size")) {
    kernel.addFnAttr("amdgpu-flat-work-group-size", "1," + std::to_string(target.max_group_size));
  }
  if (!target.is_vliw && target.max_vector_registers < 256) {
    kernel.addFnAttr("amdgpu-num-vgpr", std::to_string(target.max_vector_registers));
  }
}

void force_inlining(llvm::Function& function) {
  function.setLinkage(llvm::Function::InternalLinkage);
  function.removeFnAttr(llvm::Attribute::NoInline);
  function.removeFnAttr("target-cpu");
  function.removeFnAttr("target-features");
  function.addFnAttr(llvm::Attribute::AlwaysInline);
}

// libclc counts with the wrapping increment. AMD's library adds 1, which a wave can do as one sum.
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

std::unique_ptr<llvm::TargetMachine> make_target_machine(const Chip& chip, bool optimise) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  const llvm::Triple triple(kTriple);
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) throw program::BuildError(error);
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, chip.cpu, llvm::join(chip.features, ","), {}, llvm::Reloc::PIC_, std::nullopt,
      optimise ? llvm::CodeGenOptLevel::Aggressive : llvm::CodeGenOptLevel::None));
}

void set_llvm_option(const char* name, const char* value) {
  llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
  if (option == nullptr || option->addOccurrence(0, name, value)) {
    throw program::BuildError(std::string("this LLVM lacks the option ") + name);
  }
}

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
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        call->removeFnAttr(llvm::Attribute::NoInline);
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

void run_passes(llvm::Module& module, llvm::TargetMachine& machine, const char* pipeline) {
  llvm::PipelineTuningOptions tuning;
  tuning.SLPVectorization = true;  // It is what pairs halves into packed operations.
  tuning.CallGraphProfile = false;
  llvm::PassBuilder builder(&machine, tuning);
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::ModulePassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline)) {
    throw program::BuildError(llvm::toString(std::move(error)));
  }
  passes.run(module, modules);
}

}  // namespace clscope::frontend
