// One whole build, from source text to a program.
#pragma once

#include <string>

#include "program/build.h"

namespace clscope::frontend {

struct BuildSettings {
  std::string support_folder;  // Holds the built-in libraries and headers.
  std::string ir_file;         // Where to save the optimised IR, if anywhere.
};

// LLVM's options are process-wide, so a process makes one build.
program::BuildResult build(const program::BuildRequest& request, const BuildSettings& settings);

}  // namespace clscope::frontend
