// Work that the optimiser had to leave in a kernel, and that a small edit of the source removes.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "frontend/remarks/note.h"

namespace llvm {
class DiagnosticInfoIROptimization;
class Function;
class LoopInfo;
}  // namespace llvm

namespace clscope::frontend {

// From LICM's remark that a load must stay in its loop, although its address does not change.
// Nothing unless `restrict` would let it go.
std::optional<RemarkNote> repeated_load(const llvm::DiagnosticInfoIROptimization& remark,
                                        const llvm::LoopInfo& loops);

// Files, named as frames name them, and lines.
using SourceLineSet = std::set<std::pair<std::string, std::uint32_t>>;

// The arithmetic of the optimised kernel that is in double precision because it joins a float with
// a constant such as 0.1. `promotions` has the lines on which Clang widened a float unasked.
std::vector<RemarkNote> double_constants(const llvm::Function& kernel,
                                         const SourceLineSet& promotions);

}  // namespace clscope::frontend
