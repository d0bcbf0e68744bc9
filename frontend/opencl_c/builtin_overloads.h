// Clang declares an OpenCL built-in only when looking its name up finds nothing else. So a program
// that adds its own `atomic_add` for floats would lose the ones for integers, and have its integers
// converted to floats in silence.
#pragma once

#include "frontend/opencl_c/token_watcher.h"

namespace clscope::frontend {

// Declares the built-in overloads beside the program's, when their name is next used.
TokenWatcher keep_builtin_overloads(clang::CompilerInstance& compiler);

}  // namespace clscope::frontend
