// LLVM's structuriser walks the whole function once for each branch. So a huge kernel is given to
// it in pieces, each with one way in and one way out, and each as a function of its own.
#pragma once

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace clscope::frontend {

// Whether structurise_in_pieces() should take the place of the back end's own pass.
bool needs_structurising_in_pieces(const llvm::Module& module);

// Does what LLVM's `structurizecfg` does. A kernel of ordinary size is one piece.
void structurise_in_pieces(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace clscope::frontend
