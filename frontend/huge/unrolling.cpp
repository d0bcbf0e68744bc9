#include "frontend/huge/unrolling.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "frontend/huge/notes.h"

namespace clscope::frontend {
namespace {

// LLVM's own limit for a loop under the pragma.
constexpr std::size_t kMostUnrolledInstructions = 16384;
constexpr unsigned kMostCopies = 64;

}  // namespace

llvm::PreservedAnalyses LimitPartialUnrolling::run(llvm::Function& kernel,
                                                   llvm::FunctionAnalysisManager& analyses) {
  for (llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(kernel).getLoopsInPreorder()) {
    if (!llvm::getBooleanLoopAttribute(loop, "llvm.loop.unroll.enable")) continue;
    std::size_t size = 0;
    for (const llvm::BasicBlock* block : loop->blocks()) size += block->size();
    const unsigned trips =
        analyses.getResult<llvm::ScalarEvolutionAnalysis>(kernel).getSmallConstantTripCount(loop);
    if (trips * size <= kMostUnrolledInstructions || kMostCopies * size > kMostUnrolledInstructions)
      continue;
    unsigned copies = kMostCopies;
    while (trips % copies != 0) --copies;
    llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.count", copies);
    note_huge_kernel(
        kernel,
        "a loop of over " + llvm::Twine(kMostUnrolledInstructions) + " instructions once unrolled",
        "it is unrolled at most " + llvm::Twine(kMostCopies) + " times");
  }
  return llvm::PreservedAnalyses::all();
}

}  // namespace clscope::frontend
