// The address of a __local variable differs from kernel to kernel, so it cannot stand in constant
// memory. Clang puts it there for `local int* rows[] = {a, b}`, and the optimiser for a switch that
// picks among arrays.
#pragma once

namespace llvm {
class Module;
}

namespace clscope::frontend {

// Makes each such table a private array of the functions that read it.
void make_local_address_tables_private(llvm::Module& module);

}  // namespace clscope::frontend
