#include "frontend/sites/kept_lines.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>

namespace clscope::frontend {
namespace {

bool moves_code(llvm::StringRef pass) {
  return llvm::is_contained({"SimplifyCFGPass", "SpeculativeExecutionPass", "LICMPass", "GVNPass",
                             "ReassociatePass", "IndVarSimplifyPass"},
                            pass);
}

bool has_line(const llvm::Instruction& instruction) {
  return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
}

}  // namespace

void KeptLines::note(const llvm::BasicBlock& block) {
  for (const llvm::Instruction& instruction : block) {
    if (!has_line(instruction)) continue;
    // LLVM shows its passes' code to callbacks as const.
    noted_.push_back({const_cast<llvm::Instruction*>(&instruction), &instruction,
                      instruction.getDebugLoc().get()});
  }
}

void KeptLines::note(const llvm::Module& module) {
  for (const llvm::Function& function : module) {
    for (const llvm::BasicBlock& block : function) note(block);
  }
}

void KeptLines::restore() {
  for (const bool is_original : {true, false}) {
    for (const Noted& each : noted_) {
      auto* instruction = llvm::dyn_cast_or_null<llvm::Instruction>(each.value);
      if (instruction == nullptr || instruction->getDebugLoc().get() == each.location) continue;
      if (is_original ? instruction == each.original : !has_line(*instruction))
        instruction->setDebugLoc(each.location);
    }
  }
  noted_.clear();
}

void KeptLines::watch(llvm::PassInstrumentationCallbacks& callbacks) {
  callbacks.registerBeforeNonSkippedPassCallback([this](llvm::StringRef pass, llvm::Any unit) {
    if (!moves_code(pass)) return;
    if (const auto* const* function = llvm::any_cast<const llvm::Function*>(&unit)) {
      for (const llvm::BasicBlock& block : **function) note(block);
    } else if (const auto* const* loop = llvm::any_cast<const llvm::Loop*>(&unit)) {
      for (const llvm::BasicBlock* block : (*loop)->blocks()) note(*block);
    }
  });
  callbacks.registerAfterPassCallback(
      [this](llvm::StringRef, const llvm::Any&, const llvm::PreservedAnalyses&) { restore(); });
  callbacks.registerAfterPassInvalidatedCallback(
      [this](llvm::StringRef, const llvm::PreservedAnalyses&) { restore(); });
}

}  // namespace clscope::frontend
