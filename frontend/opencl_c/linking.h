// The stage after Clang: links a program's units with each other, and then with the built-in
// library.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "program/build.h"

namespace llvm {
class Function;
class Module;
class Value;
}  // namespace llvm

namespace clscope::frontend {

std::unique_ptr<llvm::Module> link_units(std::vector<std::unique_ptr<llvm::Module>> units);

inline constexpr std::array kWithNativeForms = {"cos",   "exp",  "exp2",  "exp10", "log",  "log2",
                                                "log10", "powr", "rsqrt", "sin",   "sqrt", "tan"};
// Whether it is the built-in of this name, in single precision.
bool is_float_built_in(const llvm::Function& function, const std::string& name);
// For such a built-in. That of pow is native_powr, which takes no negative base.
llvm::Value* native_form_of(llvm::Function& function, const std::string& name);

// For -fuse-native: calls of these single-precision functions become calls of their native_ forms.
void use_native_functions(llvm::Module& unit, const std::vector<std::string>& wanted);

// Adds the definitions of the built-ins that the module calls.
void link_builtins(llvm::Module& module, const std::string& support_folder);

}  // namespace clscope::frontend
