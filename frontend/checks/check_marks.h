// A pass of the compile for --check. It inserts markers where a variable starts out unwritten,
// where a value must have been written, where an index must lie within its array, and where
// work-items order their accesses.
#pragma once

namespace llvm {
class Module;
}

namespace clscope::frontend {

// Call it once everything is inlined, and while every variable is still an alloca.
void add_check_marks(llvm::Module& module);

}  // namespace clscope::frontend
