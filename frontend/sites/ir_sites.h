// Gives a site to each instruction of a kernel's IR, also to those that the optimiser made up.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "program/program.h"

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace clscope::frontend {

using IrSites = llvm::DenseMap<const llvm::Instruction*, program::SiteId>;

// An instruction with no line of its own belongs to one that uses its result, or else to one that
// it reads, or else to its neighbour. The reading of arguments belongs to the kernel's declaration.
IrSites find_ir_sites(const llvm::Function& function, program::Kernel& kernel);

}  // namespace clscope::frontend
