// The first stage of the pipeline: Clang turns one source unit of OpenCL C into unoptimised LLVM
// IR, with debug information and with the card's extensions and macros.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "frontend/opencl_c/options.h"
#include "program/build.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace clscope::frontend {

// The file name under which a unit appears in build logs and debug information.
std::string display_name(const program::SourceUnit& unit);

// Null when the source has errors. Messages are added to `log`, and the files that were read from
// disk to `included`.
std::unique_ptr<llvm::Module> compile_unit(const program::SourceUnit& unit,
                                           const CompileOptions& options,
                                           const program::Target& target,
                                           const std::string& support_folder,
                                           llvm::LLVMContext& context, std::string& log,
                                           std::vector<program::SourceFile>& included);

}  // namespace clscope::frontend
