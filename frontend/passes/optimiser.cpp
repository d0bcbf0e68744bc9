#include "frontend/passes/optimiser.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/LibcallLoweringInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include "frontend/huge/unrolling.h"
#include "frontend/remarks/remark_collector.h"
#include "frontend/sites/kept_lines.h"

namespace clscope::frontend {
namespace {

llvm::PipelineTuningOptions tuning() {
  llvm::PipelineTuningOptions options;
  // The SLP vectoriser is what pairs 16-bit operations into packed instructions.
  options.SLPVectorization = true;
  options.CallGraphProfile = false;
  return options;
}

// What LLVM needs to parse and run a pipeline.
struct PassRunner {
  explicit PassRunner(llvm::TargetMachine& machine)
      : builder(&machine, tuning(), std::nullopt, &callbacks) {
    // This pass turns a table of pointers into one of distances between variables, which only a
    // linker could fill in.
    callbacks.registerShouldRunOptionalPassCallback([](llvm::StringRef pass, const llvm::Any&) {
      return pass != "RelLookupTableConverterPass";
    });
    // Only the back end's pass manager asks the context's gate by itself.
    callbacks.registerShouldRunOptionalPassCallback([](llvm::StringRef pass, llvm::Any unit) {
      const auto* const* function = llvm::any_cast<const llvm::Function*>(&unit);
      return function == nullptr || (*function)->getContext().getOptPassGate().shouldRunPass(
                                        pass, ("function (" + (*function)->getName() + ")").str());
    });
    kept_lines.watch(callbacks);
    builder.registerVectorizerStartEPCallback(
        [](llvm::FunctionPassManager& passes, llvm::OptimizationLevel) {
          passes.addPass(LimitPartialUnrolling());
        });
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }

  template <class PassManager>
  PassManager parse(const char* pipeline) {
    PassManager passes;
    if (llvm::Error error = builder.parsePassPipeline(passes, pipeline))
      throw program::BuildError(llvm::toString(std::move(error)));
    return passes;
  }

  KeptLines kept_lines;
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::PassBuilder builder;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
};

}  // namespace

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

void run_passes(llvm::Module& module, llvm::TargetMachine& machine, const char* pipeline,
                RemarkCollector* remarks) {
  PassRunner runner(machine);
  if (remarks != nullptr) remarks->watch(runner.callbacks, runner.functions);
  runner.parse<llvm::ModulePassManager>(pipeline).run(module, runner.modules);
}

void run_passes(llvm::Function& function, llvm::TargetMachine& machine, const char* pipeline) {
  PassRunner runner(machine);
  // A function pass may use an analysis of the module only if that has already been run.
  runner.modules.getResult<llvm::LibcallLoweringModuleAnalysis>(*function.getParent());
  runner.parse<llvm::FunctionPassManager>(pipeline).run(function, runner.functions);
}

}  // namespace clscope::frontend
