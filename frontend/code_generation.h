// From optimised IR to each kernel's wave code, machine code and variables.
#pragma once

#include "frontend/amdgpu/chip.h"
#include "frontend/variables/followed_values.h"
#include "frontend/variables/source_variables.h"
#include "program/build.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace clscope::frontend {

// The program's kernels have their interfaces already, and stand in the module's order.
void generate_code(llvm::Module& module, llvm::TargetMachine& machine,
                   const program::Target& target, const SourceVariables& variables,
                   const FollowedKernels& followed, program::Program& program);

// Wave code alone, with no machine code and no homes.
void generate_wave_code(llvm::Module& module, llvm::TargetMachine& machine,
                        const program::Target& target, program::Program& program);

}  // namespace clscope::frontend
