// The built-in library is kept in parts, because opening all 14,000 functions would take as long as
// compiling a small kernel.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/DJB.h>

#include <string>

namespace clscope::frontend {

inline constexpr unsigned kLibraryParts = 64;

// All overloads of a function are in one part, with everything that they call.
inline unsigned library_part_of(llvm::StringRef name) {
  unsigned length = 0;
  if (name.consume_front("_Z") && !name.consumeInteger(10, length)) name = name.take_front(length);
  return llvm::djbHash(name) % kLibraryParts;
}

inline std::string library_file(const std::string& support_folder, unsigned part) {
  return support_folder + "/builtins/" + std::to_string(part) + ".bc";
}

}  // namespace clscope::frontend
