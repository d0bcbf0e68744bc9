#include "frontend/passes/optimiser.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

namespace clscope::frontend {

std::unique_ptr<llvm::TargetMachine> make_target_machine(const Subtarget& subtarget,
                                                         bool optimise) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  const llvm::Triple triple(kTriple);
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) throw program::BuildError(error);
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, subtarget.cpu, llvm::join(subtarget.features, ","), {}, llvm::Reloc::PIC_,
      std::nullopt, optimise ? llvm::CodeGenOptLevel::Aggressive : llvm::CodeGenOptLevel::None));
}

void set_llvm_option(const char* name, const char* value) {
  llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
  if (option == nullptr || option->addOccurrence(0, name, value)) {
    throw program::BuildError(std::string("this LLVM lacks the option ") + name);
  }
}

void run_passes(llvm::Module& module, llvm::TargetMachine& machine, const char* pipeline) {
  llvm::PipelineTuningOptions tuning;
  // The SLP vectoriser is what pairs 16-bit operations into packed instructions.
  tuning.SLPVectorization = true;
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
