// Turns the blocks that kernels enqueue into kernels like any other.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace clscope::frontend {

// Blocks come to stand after the other kernels, and a block's handle becomes its index plus 1.
void prepare_blocks(llvm::Module& module);
bool is_block(const llvm::Function& kernel);

}  // namespace clscope::frontend
