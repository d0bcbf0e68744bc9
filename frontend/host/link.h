// Turns an object file into bytes that the driver can run wherever it maps them.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <stdexcept>

#include "program/host_plan.h"

namespace clscope::frontend::host {

template <class T>
T value_of(llvm::Expected<T> result) {
  if (!result) throw std::runtime_error(llvm::toString(result.takeError()));
  return std::move(*result);
}

// Throws std::runtime_error if the code needs anything outside itself.
program::HostCode link(llvm::StringRef object, const std::vector<std::string>& entries);

}  // namespace clscope::frontend::host
