// TeraScale has no atomic nand and no float atomics, so each becomes a loop of compare-and-swap.
#pragma once

namespace llvm {
class Module;
}

namespace clscope::frontend {

void expand_to_swap_loops(llvm::Module& module);

}  // namespace clscope::frontend
