// Lets a register that assembly names keep its value from one statement to another, as the carry in
// vcc does along a chain of additions. Such a register becomes a variable of the IR that is run,
// which calls of two markers hand to each statement and take back.
#pragma once

#include <llvm/ADT/StringRef.h>

#include "frontend/assembly/statement.h"

namespace llvm {
class Function;
}

namespace clscope::frontend {

// void (i32 storage, i32 index, i32 value), just before a statement.
inline constexpr llvm::StringRef kSetRegister = "clscope.set_register";
// i32 (i32 storage, i32 index), just after one.
inline constexpr llvm::StringRef kGetRegister = "clscope.get_register";

// Throws program::BuildError for a statement that cannot run, or that reads a register which none
// of the kernel's statements sets.
void connect_named_registers(llvm::Function& kernel, StatementReader& reader);

}  // namespace clscope::frontend
