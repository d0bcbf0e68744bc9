// Joins a program's units with each other and with the built-in libraries.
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

// Adds the definitions of the built-ins that the module calls.
void link_builtins(llvm::Module& module, const std::string& support_folder);

// Refuses what no card could run: inline assembly, recursion, and calls of undefined functions.
void check_calls(const llvm::Module& module);

}  // namespace clscope::frontend
