// Runs LLVM's AMD back end, and lets its caller look at the code on the way.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "frontend/amdgpu/wave_start.h"

namespace llvm {
class MachineFunction;
class MachineInstr;
class Module;
class TargetMachine;
}  // namespace llvm

namespace clscope::frontend {

struct BackEndHooks {
  // Around the pass that gives each __local variable its address.
  std::function<void()> before_lds_layout;
  std::function<void()> after_lds_layout;
  // Blocks that are split here are not merged again. Without optimisation it is not called.
  std::function<void()> before_vectorising;
  // The last point at which the IR still has the source's control flow.
  std::function<void()> before_structurising;
  // If set, it takes the place of LLVM's structuriser.
  std::function<void()> structurise;
  std::function<void(llvm::MachineFunction&)> before_coalescing;
  std::function<void(llvm::MachineFunction&)> after_register_allocation;
  // The final code, in which every instruction stands on its own.
  std::function<void(llvm::MachineFunction&)> before_printing;
};

struct KernelAssembly {
  program::Resources resources;
  std::vector<std::string> instructions;  // One for each instruction that is_printed() accepts.
  KernelDescriptor descriptor;
};

// Whether it appears in the listing, as debug values and LLVM's other notes to itself do not.
bool is_printed(const llvm::MachineInstr& instruction);

// The hooks must not throw: LLVM cannot be unwound.
std::map<std::string, KernelAssembly> run_back_end(llvm::Module& module,
                                                   llvm::TargetMachine& machine,
                                                   const BackEndHooks& hooks);

}  // namespace clscope::frontend
