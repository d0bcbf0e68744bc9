#include "frontend/remarks/remark_collector.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/PassInstrumentation.h>

#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

std::string as_sentence(llvm::StringRef text) {
  std::string sentence = text.trim().rtrim('.').str() + ".";
  sentence.front() = llvm::toUpper(sentence.front());
  return sentence;
}

// A diagnostic keeps only the numbers of its location, which has no calls.
const llvm::DILocation* location_of(const llvm::DiagnosticInfoIROptimization& remark) {
  const llvm::BasicBlock* header = remark.getCodeRegion();
  if (header == nullptr || !remark.isLocationAvailable()) return nullptr;
  for (const llvm::BasicBlock* latch : llvm::predecessors(header)) {
    const llvm::MDNode* loop = latch->getTerminator()->getMetadata(llvm::LLVMContext::MD_loop);
    if (loop == nullptr) continue;
    for (const llvm::MDOperand& each : loop->operands()) {
      if (const auto* start = llvm::dyn_cast<llvm::DILocation>(each)) return start;
    }
  }
  return nullptr;
}

// As Clang words its own warnings.
std::string warning_text(const RemarkNote& note, const program::Frame& frame) {
  std::string text = note.remark.text.substr(0, note.remark.text.size() - 1);
  text.front() = llvm::toLower(text.front());
  const unsigned column = note.location != nullptr ? note.location->getColumn() : 0;
  return fmt::format("{}:{}{}: warning: {}\n", frame.file, frame.line,
                     column > 0 ? fmt::format(":{}", column) : "", text);
}

}  // namespace

void RemarkCollector::watch(llvm::PassInstrumentationCallbacks& callbacks,
                            llvm::FunctionAnalysisManager& analyses) {
  callbacks.registerBeforeNonSkippedPassCallback(
      [this, &analyses](llvm::StringRef pass, const llvm::Any& unit) {
        before_pass(pass, unit, analyses);
      });
  callbacks.registerAfterPassCallback(
      [this](llvm::StringRef, const llvm::Any&, const llvm::PreservedAnalyses&) { after_pass(); });
  callbacks.registerAfterPassInvalidatedCallback(
      [this](llvm::StringRef, const llvm::PreservedAnalyses&) { after_pass(); });
}

void RemarkCollector::before_pass(llvm::StringRef pass, const llvm::Any& unit,
                                  llvm::FunctionAnalysisManager& analyses) {
  // LLVM shows its passes' code to callbacks as const.
  const auto loops_of = [&](const llvm::Function* kernel) -> const llvm::LoopInfo& {
    return analyses.getResult<llvm::LoopAnalysis>(*const_cast<llvm::Function*>(kernel));
  };
  if (pass == "LoopUnrollPass") {
    unrolled_ = llvm::any_cast<const llvm::Function*>(unit);
    unrolling_.emplace(loops_of(unrolled_));
  } else if (pass == "LICMPass" &&
             llvm::any_cast<const llvm::Loop*>(unit)->getHeader()->getParent() == unrolled_) {
    hoisted_loops_ = &loops_of(unrolled_);
  }
}

void RemarkCollector::after_pass() {
  if (unrolling_) llvm::append_range(notes_, unrolling_->refusals());
  unrolling_.reset();
  hoisted_loops_ = nullptr;
}

void RemarkCollector::hear(const llvm::DiagnosticInfo& diagnostic) {
  if (diagnostic.getSeverity() == llvm::DS_Warning) return hear_warning(diagnostic);
  const auto* remark = llvm::dyn_cast<llvm::DiagnosticInfoIROptimization>(&diagnostic);
  if (remark == nullptr) return;
  if (unrolling_) unrolling_->hear(*remark);
  if (hoisted_loops_ != nullptr &&
      remark->getRemarkName() == "LoadWithLoopInvariantAddressInvalidated") {
    if (auto note = repeated_load(*remark, *hoisted_loops_)) notes_.push_back(std::move(*note));
  }
}

// LLVM warns when it cannot follow a loop's pragma or a kernel's attribute. Its other warnings are
// about its own input, such as modules that are linked, and that is not the author's doing.
void RemarkCollector::hear_warning(const llvm::DiagnosticInfo& warning) {
  if (warning.getKind() != llvm::DK_OptimizationFailure) return;
  const auto& failure = static_cast<const llvm::DiagnosticInfoOptimizationFailure&>(warning);
  // UnrollRequests has said so, with the reason.
  if (failure.getRemarkName() == "FailedRequestedUnrolling") return;
  // After a semicolon, LLVM only guesses at causes.
  const std::string message = failure.getMsg();
  notes_.push_back({.kernel = failure.getFunction().getName().str(),
                    .location = location_of(failure),
                    .remark = {.text = as_sentence(llvm::StringRef(message).split(';').first)},
                    .is_warning = true});
}

void RemarkCollector::read_kernel(const llvm::Function& kernel) {
  llvm::append_range(notes_, double_constants(kernel, promotions_));
}

// A line that was inlined or unrolled several times has each remark once.
std::vector<std::string> RemarkCollector::finish(program::Kernel& kernel) const {
  std::vector<std::string> warnings;
  const program::SiteTable& sites = kernel.code.sites;
  std::optional<SiteFinder> finder;
  std::map<std::tuple<std::uint32_t, program::SiteId, std::string>, program::Remark> by_line;
  for (const RemarkNote& note : notes_) {
    if (note.kernel != kernel.name) continue;
    if (!finder) finder.emplace(kernel.code.sites);
    program::Remark remark = note.remark;
    remark.site = finder->site_of(note.location);
    if (remark.site == program::SiteId::none) remark.site = kernel.site;
    const program::Site& site = sites[remark.site];
    by_line.try_emplace({site.line, site.first_alike, remark.text}, remark);
    if (note.is_warning) warnings.push_back(warning_text(note, site.frame));
  }
  for (auto& [key, remark] : by_line) kernel.remarks.push_back(std::move(remark));
  return warnings;
}

}  // namespace clscope::frontend
