// The compiler's pipeline, from OpenCL C to a program::Program. build.cpp calls the stages in
// order:
//
//   opencl_c/    Clang makes LLVM IR, and the built-in library is linked in.
//   passes/      Our own passes over the IR, around LLVM's optimiser.
//   wave/        The IR becomes wave code, which the simulator executes.
//   amdgpu/      LLVM's back end makes the machine code for GCN and RDNA.
//   vliw/        Our own back end makes the machine code for TeraScale, from the wave code.
//   variables/   Each source variable is traced to its registers or memory.
//   remarks/     Notes what the optimiser did not do, and why.
//   huge/        Keeps the build of a huge kernel in proportion to its source, at several stages.
//   parallel/    Shares the kernels out among processes, from the optimiser on.
//
// code_generation.cpp drives the stages from wave/ to variables/.
#pragma once

#include <string>

#include "program/build.h"

namespace clscope::frontend {

struct BuildSettings {
  std::string support_folder;  // Holds the built-in libraries and headers.
  std::string ir_file;         // Where to save the optimised IR, if anywhere.
  unsigned processes = 1;      // How many may compile kernels at once.
};

// LLVM's options are process-wide, so a process makes one build.
program::BuildResult build(const program::BuildRequest& request, const BuildSettings& settings);

}  // namespace clscope::frontend
