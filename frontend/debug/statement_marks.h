// A pass of the compile for the debugger. It marks each place at which a wave comes to another
// line, and each place at which it may have to be stopped within one. The translator starts a block
// of wave code at each, and the executor can pause between blocks.
#pragma once

namespace llvm {
class Function;
class Instruction;
class Module;
}  // namespace llvm

namespace clscope::frontend {

// Call it after mark_variables(), and before anything is inlined.
void mark_statements(llvm::Module& module);

// Clang makes a kernel a stub that calls a function with its body.
bool is_kernel_stub(const llvm::Function& function);
bool calls_source_function(const llvm::Instruction& instruction);

}  // namespace clscope::frontend
