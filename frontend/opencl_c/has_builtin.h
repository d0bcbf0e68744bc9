// Makes __has_builtin true for just those of Clang's built-ins that run on the card. Clang's own
// answer is true for all that it can parse, among them libc's functions, which no GPU has, and
// instructions that the simulator lacks.
#pragma once

#include "frontend/opencl_c/token_watcher.h"
#include "program/build.h"

namespace clscope::frontend {

// The others can still be named, since Clang works many of them out while it compiles.
TokenWatcher answer_has_builtin(clang::CompilerInstance& compiler, const program::Target& target);

}  // namespace clscope::frontend
