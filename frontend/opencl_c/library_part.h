// Which file of the built-in library holds a function. split_library.cpp writes the files when
// clscope is built, and linking.cpp reads them. The library is split because opening all 14,000
// functions would take as long as compiling a small kernel.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/DJB.h>

#include <string>

#include "symbol_names.h"

namespace clscope::frontend {

inline constexpr unsigned kLibraryParts = 64;

// Hashes the name without its mangled parameters, so that all overloads share a part. Each part
// also holds everything that its functions call.
inline unsigned library_part_of(llvm::StringRef name) {
  return llvm::djbHash(overloaded_name(name).value_or(name)) % kLibraryParts;
}

inline std::string library_file(const std::string& support_folder, unsigned part) {
  return support_folder + "/builtins/" + std::to_string(part) + ".bc";
}

}  // namespace clscope::frontend
