// Checks each kernel's call graph, once the built-ins are linked. Later stages rely on every call
// being inlined.
#pragma once

namespace llvm {
class Module;
}

namespace clscope::frontend {

// Throws program::BuildError for an indirect call, recursion, or a call of a
// function that is undefined or has other types.
void check_calls(const llvm::Module& module);

}  // namespace clscope::frontend
