// Explains why a loop was not unrolled as `#pragma unroll` or opencl_unroll_hint asked. LLVM's own
// warning gives no reason, and is left out when it unrolls by another count.
#pragma once

#include <llvm/ADT/MapVector.h>

#include <optional>
#include <vector>

#include "frontend/remarks/note.h"

namespace llvm {
class BasicBlock;
class DiagnosticInfoIROptimization;
class LoopInfo;
class Loop;
}  // namespace llvm

namespace clscope::frontend {

// Follows one run of LLVM's last unrolling pass over one kernel. A loop that an earlier pass
// unrolled in full is gone by then.
class UnrollRequests {
 public:
  // Before the pass.
  explicit UnrollRequests(const llvm::LoopInfo& loops);

  // Takes each remark that the pass makes.
  void hear(const llvm::DiagnosticInfoIROptimization& remark);
  // After the pass: a note for each request that was not met.
  std::vector<RemarkNote> refusals() const;

 private:
  struct Request {
    RemarkNote note;
    bool insists_on_full = false;  // A bare `#pragma unroll` also accepts a part.
    bool is_vectorised = false;
    // An operation in the loop that a wave's lanes must make together, such as "a barrier".
    std::string joint_operation;

    // What the pass did.
    unsigned copies = 1;
    bool is_unrolled_in_full = false;
    bool is_too_large = false;
    bool is_peeled = false;
  };

  static std::optional<Request> request_of(const llvm::Loop& loop);
  static std::string reason_of(const Request& request);

  llvm::MapVector<const llvm::BasicBlock*, Request> by_header_;
};

}  // namespace clscope::frontend
