// A pass of the compile for --check. It marks the operations that the source itself has, while a
// built-in function is still one call: what happens inside one is not the kernel's doing.
#pragma once

namespace llvm {
class Module;
}

namespace clscope::frontend {

// Call it before anything is inlined. `checks_values` adds the marks for --check-values.
void mark_operations(llvm::Module& module, bool checks_values);

}  // namespace clscope::frontend
