// Gathers what Clang and LLVM have to say that a kernel's author can act on, and gives it to the
// kernels as their remarks. Those that are warnings also go to the build log.
#pragma once

#include <llvm/IR/PassManager.h>

#include "frontend/remarks/needless_work.h"
#include "frontend/remarks/unroll_requests.h"

namespace llvm {
class Any;
class DiagnosticInfo;
class PassInstrumentationCallbacks;
}  // namespace llvm

namespace clscope::frontend {

class RemarkCollector {
 public:
  // For Clang to fill in.
  SourceLineSet& promotions() { return promotions_; }

  // Follows the passes of one pipeline, whose analyses these are.
  void watch(llvm::PassInstrumentationCallbacks& callbacks,
             llvm::FunctionAnalysisManager& analyses);
  // Wording remarks takes LLVM time, so it is asked for them only while certain passes run.
  bool is_listening() const { return unrolling_.has_value() || hoisted_loops_ != nullptr; }
  // Takes each of LLVM's remarks and warnings.
  void hear(const llvm::DiagnosticInfo& diagnostic);
  // Once the optimiser has run.
  void read_kernel(const llvm::Function& kernel);

  // Gives the kernel its remarks, and returns its warnings for the build log.
  std::vector<std::string> finish(program::Kernel& kernel) const;

 private:
  void before_pass(llvm::StringRef pass, const llvm::Any& unit,
                   llvm::FunctionAnalysisManager& analyses);
  void after_pass();
  void hear_warning(const llvm::DiagnosticInfo& warning);

  SourceLineSet promotions_;
  std::vector<RemarkNote> notes_;
  std::optional<UnrollRequests> unrolling_;
  // The kernel that was unrolled last. What LICM leaves in its loops from then on stays there.
  const llvm::Function* unrolled_ = nullptr;
  const llvm::LoopInfo* hoisted_loops_ = nullptr;  // Its loops, while LICM runs.
};

}  // namespace clscope::frontend
