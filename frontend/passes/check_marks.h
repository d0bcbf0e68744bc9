// A pass of the compile for --check. It inserts calls of marker functions where a variable starts
// out unwritten, where a value must have been written, and where an index must lie within its
// array. They keep these facts through the light optimisation that follows, and wave/checks.cpp
// turns them into wave operations.
//
// A marker's name is one of the prefixes below, then its details and its type, with dots between.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
}

namespace clscope::frontend {

// Returns the value that a variable starts with. The detail is the variable's name.
inline constexpr llvm::StringRef kUnwritten = "clscope.unwritten";
// Every bit of the argument must have been written.
inline constexpr llvm::StringRef kExpectWritten = "clscope.expect_written";
// The argument is the first byte of a field, and at least one of its bits must have been written.
inline constexpr llvm::StringRef kExpectPartlyWritten = "clscope.expect_partly_written";
// The argument must be less than the array's length. The details are `read` or `write`, that
// length, and the variable's name.
inline constexpr llvm::StringRef kExpectIndex = "clscope.expect_index";

// Call it once everything is inlined, and while every variable is still an alloca.
void add_check_marks(llvm::Module& module);

}  // namespace clscope::frontend
