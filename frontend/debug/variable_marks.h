// A pass of the compile for the debugger. It gives every variable of the source a place in memory
// that always has its value.
//
// A plain variable is still promoted to a value, and its place only gets a copy of each assignment.
// So accesses through a pointer keep the object that they derive from, and are checked against it.
#pragma once

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace clscope::frontend {

// Call it before anything is inlined.
void mark_variables(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace clscope::frontend
