// Marks, in the compile for --check, where values start out unwritten, where they must not be, and
// which indices must stay within their arrays.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
}

namespace clscope::frontend {

// Calls of functions whose names start so. In the first, the name of a variable follows.
inline constexpr llvm::StringRef kUnwritten = "clscope.unwritten";
inline constexpr llvm::StringRef kExpectWritten = "clscope.expect_written";
inline constexpr llvm::StringRef kExpectBegun = "clscope.expect_begun";  // Some bit of the byte is.
// Its name goes on with .read or .write, the number of elements, and the variable.
inline constexpr llvm::StringRef kExpectIndex = "clscope.expect_index";

// Once everything is inlined, and while every variable is still in memory.
void add_check_marks(llvm::Module& module);

}  // namespace clscope::frontend
