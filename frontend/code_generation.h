// The second half of the pipeline: from optimised IR to each kernel's wave code (what it computes),
// machine code (what timing and listings see) and variables (where each one lives).
#pragma once

#include "frontend/amdgpu/subtarget.h"
#include "frontend/variables/recipes.h"
#include "frontend/variables/source_variables.h"
#include "program/build.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace clscope::frontend {

// `program.kernels` must already hold each kernel's interface, in the module's order.
void generate_code(llvm::Module& module, llvm::TargetMachine& machine,
                   const program::Target& target, const SourceVariables& variables,
                   KernelRecipes& recipes, program::Program& program);

// For the compile for --check, which is never timed: no machine code and no homes.
void generate_wave_code(llvm::Module& module, llvm::TargetMachine& machine,
                        const program::Target& target, program::Program& program);

}  // namespace clscope::frontend
