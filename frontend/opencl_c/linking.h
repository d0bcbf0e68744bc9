// The stage after Clang: links a program's units with each other, and then with the built-in
// library.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "program/build.h"

namespace llvm {
class Module;
}

namespace clscope::frontend {

std::unique_ptr<llvm::Module> link_units(std::vector<std::unique_ptr<llvm::Module>> units);

// For -fuse-native: calls of these single-precision functions become calls of their native_ forms.
void use_native_functions(llvm::Module& unit, const std::vector<std::string>& wanted);

// Adds the definitions of the built-ins that the module calls.
void link_builtins(llvm::Module& module, const std::string& support_folder);

}  // namespace clscope::frontend
