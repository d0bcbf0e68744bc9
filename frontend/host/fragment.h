// Makes the function of one fragment: its loop over chunks, what it leaves in the register file,
// and its way back to the interpreter.
#pragma once

#include "program/host_plan.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace clscope::frontend::host {

llvm::Function& add_fragment(llvm::Module& module, const program::HostPlan& plan,
                             const program::HostFragment& fragment);

}  // namespace clscope::frontend::host
