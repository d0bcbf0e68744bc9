// The names that Clang gives to functions.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>

namespace clscope::frontend {

// Clang puts a kernel's body into a function with this prefix, which the kernel only calls.
inline constexpr llvm::StringRef kKernelBodyPrefix = "__clang_ocl_kern_imp_";

// The source's name of an overloaded function, whose symbol is _Z, a length, the name and its
// parameters. Nothing for any other symbol.
inline std::optional<llvm::StringRef> overloaded_name(llvm::StringRef symbol) {
  unsigned length = 0;
  if (!symbol.consume_front("_Z") || symbol.consumeInteger(10, length)) return std::nullopt;
  return symbol.take_front(length);
}

}  // namespace clscope::frontend
