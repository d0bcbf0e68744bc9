// What C++ for OpenCL needs beyond OpenCL C.
#pragma once

#include <vector>

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace clscope::frontend {

// Clang constructs program-scope objects in kernels of their own, which a driver would have to
// launch. This gives those, in order, and makes them ordinary functions.
std::vector<llvm::Function*> take_constructors(llvm::Module& module);

// Runs them now, so that the objects have their values from the start. Throws BuildError if one
// cannot be worked out.
void evaluate_constructors(const std::vector<llvm::Function*>& constructors,
                           llvm::TargetMachine& machine);

// References and `this` are generic pointers. A card from before OpenCL 2.0 cannot follow one, so
// there the address space of each access must be known once all is inlined. Throws BuildError if
// not.
void remove_generic_accesses(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace clscope::frontend
