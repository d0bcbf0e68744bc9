#include "frontend/remarks/unroll_requests.h"

#include <fmt/core.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Intrinsics.h>

namespace clscope::frontend {
namespace {

// LLVM calls these operations convergent. It will not copy one into a second loop for the trips
// that are left over, since some lanes might then make it there and others in the first.
std::string joint_operation_in(const llvm::Loop& loop) {
  std::string found;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr || !call->isConvergent()) continue;
      const llvm::Function* callee = call->getCalledFunction();
      if (callee != nullptr && callee->getName().starts_with("llvm.amdgcn.s.barrier"))
        return "a barrier";
      found = call->isInlineAsm() ? "inline assembly" : "an operation across a wave's lanes";
    }
  }
  return found;
}

unsigned unroll_count_in(const llvm::DiagnosticInfoIROptimization& remark) {
  unsigned count = 1;
  for (const auto& argument : remark.getArgs()) {
    if (argument.Key == "UnrollCount") llvm::StringRef(argument.Val).getAsInteger(10, count);
  }
  return count;
}

}  // namespace

UnrollRequests::UnrollRequests(const llvm::LoopInfo& loops) {
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (std::optional<Request> request = request_of(*loop))
      by_header_.try_emplace(loop->getHeader(), std::move(*request));
  }
}

std::optional<UnrollRequests::Request> UnrollRequests::request_of(const llvm::Loop& loop) {
  const auto has = [&](const char* name) { return llvm::getBooleanLoopAttribute(&loop, name); };
  const unsigned count = llvm::getIntLoopAttribute(&loop, "llvm.loop.unroll.count", 0);
  const bool is_bare = has("llvm.loop.unroll.enable");
  const bool is_full = has("llvm.loop.unroll.full");
  if (has("llvm.loop.unroll.disable") || (count < 2 && !is_bare && !is_full)) return std::nullopt;
  // The built-in library has no debug information, so its loops' metadata holds no location.
  const auto is_location = [](const llvm::MDOperand& each) {
    return llvm::isa<llvm::DILocation>(each);
  };
  if (llvm::none_of(loop.getLoopID()->operands(), is_location)) return std::nullopt;
  return Request{.note = {.kernel = loop.getHeader()->getParent()->getName().str(),
                          .location = loop.getStartLoc().get(),
                          .remark = {.count = is_bare ? 0 : count}},
                 .insists_on_full = is_full,
                 .is_vectorised = has("llvm.loop.unroll.runtime.disable"),
                 .joint_operation = joint_operation_in(loop),
                 // Only LimitPartialUnrolling gives a count to a loop under a bare pragma.
                 .is_too_large = is_bare && count > 0};
}

void UnrollRequests::hear(const llvm::DiagnosticInfoIROptimization& remark) {
  auto* const found = by_header_.find(remark.getCodeRegion());
  if (found == by_header_.end()) return;
  Request& request = found->second;
  const llvm::StringRef name = remark.getRemarkName();
  if (name == "FullyUnrolled") request.is_unrolled_in_full = true;
  if (name == "PartialUnrolled") request.copies = unroll_count_in(remark);
  if (name == "Peeled") request.is_peeled = true;
  if (name.ends_with("UnrollAsDirectedTooLarge")) request.is_too_large = true;
}

// The cases are those of computeUnrollCount() in LLVM's LoopUnrollPass.cpp.
std::string UnrollRequests::reason_of(const Request& request) {
  const unsigned count = request.note.remark.count;
  const std::string& joint = request.joint_operation;
  if (count > 0 && !joint.empty()) {
    return fmt::format("it holds {}, and its number of trips is not known to be a multiple of {}",
                       joint, count);
  }
  if (count > 0) return "LLVM cannot copy its body";
  if (request.is_too_large) return "unrolled in full, it would be too large";
  if (request.is_peeled) return "LLVM moved some of its trips out of it instead";
  std::string unknown = "its number of trips is not known when compiling";
  if (request.insists_on_full || request.copies > 1) return unknown;
  if (!joint.empty()) return unknown + ", and it holds " + joint;
  if (request.is_vectorised) return unknown + ", and LLVM vectorised it instead";
  return unknown + ", and the pragma gives no count";
}

std::vector<RemarkNote> UnrollRequests::refusals() const {
  std::vector<RemarkNote> notes;
  for (const auto& [header, request] : by_header_) {
    const unsigned count = request.note.remark.count;
    if (request.is_unrolled_in_full || (count > 0 && request.copies >= count)) continue;
    const std::string outcome = request.copies == 1
                                    ? "is not unrolled"
                                    : fmt::format("is unrolled {} times, not {}", request.copies,
                                                  count > 0 ? std::to_string(count) : "in full");
    RemarkNote& note = notes.emplace_back(request.note);
    note.remark.text = fmt::format("The loop {}: {}.", outcome, reason_of(request));
    // For a loop of unknown length, a bare pragma asks for no more than it got.
    note.is_warning =
        request.copies == 1 || count > 0 || request.insists_on_full || request.is_too_large;
    if (note.is_warning) note.remark.kind = program::RemarkKind::unroll_refused;
  }
  return notes;
}

}  // namespace clscope::frontend
