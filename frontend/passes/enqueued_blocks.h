// Turns the blocks (OpenCL C 2.0's closures) that are passed to enqueue_kernel into ordinary
// kernels. It runs first on the linked module.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace clscope::frontend {

// Moves these kernels behind the others, and replaces each one's handle by its index among the
// kernels plus 1, which is how the device queue names it.
void prepare_enqueued_blocks(llvm::Module& module);
bool is_enqueued_block(const llvm::Function& kernel);

}  // namespace clscope::frontend
