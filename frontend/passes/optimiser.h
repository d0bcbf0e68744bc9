// Access to LLVM's optimiser, set up as AMD's compiler runs it. The stages that call run_passes
// choose the passes.
#pragma once

#include <memory>

#include "frontend/amdgpu/subtarget.h"

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace clscope::frontend {

class RemarkCollector;

std::unique_ptr<llvm::TargetMachine> make_target_machine(const Subtarget& subtarget, bool optimise);

// Sets one of LLVM's process-wide options.
void set_llvm_option(const char* name, const char* value);

// Runs a pipeline written as for `opt -passes=`. If there is a collector, it watches the passes.
void run_passes(llvm::Module& module, llvm::TargetMachine& machine, const char* pipeline,
                RemarkCollector* remarks = nullptr);
// The same, with function passes and for one function.
void run_passes(llvm::Function& function, llvm::TargetMachine& machine, const char* pipeline);

}  // namespace clscope::frontend
