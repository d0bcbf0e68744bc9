// LLVM's machine passes visit all the uses of a register whenever they change one of them. A
// buffer's address or the work-item's id may have thousands.
#pragma once

namespace llvm {
class Module;
}

namespace clscope::frontend {

// Shares the uses of each such value out among copies of it. A copy adds to its bits a zero that
// LLVM cannot know to be zero, or it would be merged with the original again. Only the machine code
// needs this, so call it once the wave code has been made.
void copy_shared_values(llvm::Module& module);

}  // namespace clscope::frontend
