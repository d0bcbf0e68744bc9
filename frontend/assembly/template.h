// The text of an asm statement as LLVM holds it, with "$0" or "${0:n}" for each operand.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace clscope::frontend {

// `operands` are the names of registers, or numbers. Throws AssemblyError.
std::string fill_template(llvm::StringRef text, llvm::ArrayRef<std::string> operands);

// "v4" or "s[2:3]".
std::string register_text(char file, unsigned first, unsigned count);

}  // namespace clscope::frontend
