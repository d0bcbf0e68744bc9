// The first stage of the pipeline: Clang turns one source unit of OpenCL C into unoptimised LLVM
// IR, with debug information and with the card's extensions and macros.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "frontend/opencl_c/options.h"
#include "frontend/remarks/needless_work.h"
#include "frontend/sites/source_map.h"
#include "program/build.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace clscope::frontend {

// Null when the source has errors. The result's log, and its lists of the paths that were
// searched on disk, are added to, and so are the map and the lines on which a float is
// widened to a double without a cast.
std::unique_ptr<llvm::Module> compile_unit(const program::SourceUnit& unit,
                                           const CompileOptions& options,
                                           const program::Target& target,
                                           const std::string& support_folder,
                                           llvm::LLVMContext& context, SourceMap& map,
                                           SourceLineSet& promotions, program::BuildResult& result);

}  // namespace clscope::frontend
