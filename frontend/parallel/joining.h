// Puts the compiled shares together, into the very program that one process would have made.
#pragma once

#include <optional>

#include "frontend/parallel/shares.h"

namespace clscope::frontend {

// What the optimiser and the back end make of some kernels.
struct CompiledKernels {
  std::vector<program::Kernel> kernels;
  std::vector<program::ProgramData> data;
  std::vector<std::vector<std::string>> warnings;  // For each kernel, its lines of the build log.
};

// `module` is as it was when the shares were planned. Gives nothing if the shares show that one
// kernel would have had an effect on another.
std::optional<CompiledKernels> join_shares(const std::vector<Share>& shares,
                                           std::vector<CompiledKernels> parts,
                                           const llvm::Module& module);

}  // namespace clscope::frontend
