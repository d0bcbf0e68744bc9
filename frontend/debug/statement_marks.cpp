#include "frontend/debug/statement_marks.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <map>
#include <set>

#include "frontend/checks/markers.h"
#include "frontend/ir_support.h"
#include "frontend/opencl_c/symbol_names.h"
#include "program/debug_info.h"

namespace clscope::frontend {
namespace {

using program::StatementKind;

class StatementMarker {
 public:
  explicit StatementMarker(llvm::Function& function)
      : function_(function), dominators_(function), loops_(dominators_) {}

  void run() {
    const llvm::ReversePostOrderTraversal<llvm::Function*> order(&function_);
    for (llvm::BasicBlock* block : order) find_line_changes(*block);
    for (const llvm::Loop* loop : loops_.getLoopsInPreorder()) {
      llvm::Instruction* first = first_with_line(*loop->getHeader());
      const auto is_inside = [&](const auto& start) { return loop->contains(start.first); };
      if (first != nullptr && llvm::none_of(starts_, is_inside))
        starts_.insert({first, StatementKind::trip_in_line});
    }
    for (llvm::BasicBlock* block : order) find_places_within_lines(*block);
    for (const auto& [instruction, kind] : starts_) {
      add_marker(*instruction, instruction->getDebugLoc(), kind,
                 target_of_jump(*instruction) != nullptr);
    }
  }

 private:
  using Line = std::pair<const llvm::DIFile*, unsigned>;

  static void add_marker(llvm::Instruction& before, const llvm::DebugLoc& location,
                         StatementKind kind, bool only_jumps) {
    llvm::IRBuilder<> ir(&before);
    ir.SetCurrentDebugLocation(location);
    call_marker(ir, kStatement, ir.getVoidTy(),
                {ir.getInt32(static_cast<unsigned>(kind)), ir.getInt1(only_jumps)},
                MarkerEffect::barrier);
  }

  static const llvm::BasicBlock* target_of_jump(const llvm::Instruction& instruction) {
    return llvm::isa<llvm::BranchInst>(instruction) ? instruction.getParent()->getSingleSuccessor()
                                                    : nullptr;
  }

  // A declaration is no statement.
  static Line own_line(const llvm::Instruction& instruction) {
    const llvm::DILocation* location = instruction.getDebugLoc().get();
    if (location == nullptr || location->getLine() == 0 || llvm::isa<llvm::PHINode>(instruction) ||
        instruction.isLifetimeStartOrEnd() || is_marker(instruction, kVariable))
      return {};
    return {location->getFile(), location->getLine()};
  }

  // The jump into a loop's header, or back to it, has the line of that header and adds nothing.
  static Line line_of(const llvm::Instruction& instruction) {
    const Line own = own_line(instruction);
    const llvm::BasicBlock* target = target_of_jump(instruction);
    if (target == nullptr) return own;
    const auto first =
        llvm::find_if(*target, [](const auto& each) { return own_line(each) != Line(); });
    return first != target->end() && own_line(*first) == own ? Line() : own;
  }

  static llvm::Instruction* first_with_line(llvm::BasicBlock& block) {
    const auto found =
        llvm::find_if(block, [](const auto& each) { return line_of(each) != Line(); });
    return found != block.end() ? &*found : nullptr;
  }

  // Adds the lines at which a wave may be when it enters the block.
  static void add_lines_before(const llvm::BasicBlock& block, std::set<Line>& lines,
                               llvm::SmallPtrSetImpl<const llvm::BasicBlock*>& seen) {
    if (block.isEntryBlock()) lines.insert(Line());
    for (const llvm::BasicBlock* from : llvm::predecessors(&block)) {
      if (!seen.insert(from).second) continue;
      const auto last = std::find_if(from->rbegin(), from->rend(),
                                     [](const auto& each) { return line_of(each) != Line(); });
      if (last != from->rend()) {
        lines.insert(line_of(*last));
      } else {
        add_lines_before(*from, lines, seen);
      }
    }
  }

  void find_line_changes(llvm::BasicBlock& block) {
    std::set<Line> before;
    llvm::SmallPtrSet<const llvm::BasicBlock*, 8> seen;
    add_lines_before(block, before, seen);
    Line current = before.size() == 1 ? *before.begin() : Line();
    for (llvm::Instruction& instruction : block) {
      const Line line = line_of(instruction);
      if (line == Line() || line == current) continue;
      current = line;
      StatementKind kind = StatementKind::first;
      for (const llvm::BasicBlock* earlier : blocks_by_line_[line]) {
        if (!dominators_.dominates(earlier, &block)) continue;
        kind = loops_.getLoopDepth(&block) > loops_.getLoopDepth(earlier) ? StatementKind::next_trip
                                                                          : StatementKind::later;
      }
      blocks_by_line_[line].push_back(&block);
      starts_.insert({&instruction, kind});
    }
  }

  static bool may_be_error(const llvm::Instruction& instruction) {
    if (const llvm::Value* address = address_of(instruction))
      return !llvm::isa<llvm::AllocaInst>(address);
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    return call != nullptr && !call->doesNotAccessMemory() && !calls_source_function(instruction);
  }

  void find_places_within_lines(llvm::BasicBlock& block) {
    bool has_stored = false;  // Since the block of wave code began.
    for (llvm::Instruction& instruction : block) {
      if (starts_.contains(&instruction)) has_stored = false;
      if (has_stored && own_line(instruction) != Line() && !is_marker(instruction, kStatement) &&
          may_be_error(instruction)) {
        starts_.insert({&instruction, StatementKind::before_access});
        has_stored = false;
      }
      has_stored = has_stored || (instruction.mayWriteToMemory() && !is_marker(instruction));
      if (!calls_source_function(instruction)) continue;
      // It follows the store of the returned value.
      llvm::Instruction* next = instruction.getNextNode();
      if (!instruction.getType()->isVoidTy() && !next->isTerminator()) next = next->getNextNode();
      add_marker(*next, instruction.getDebugLoc(), StatementKind::after_call, false);
    }
  }

  llvm::Function& function_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::MapVector<llvm::Instruction*, StatementKind> starts_;
  std::map<Line, std::vector<const llvm::BasicBlock*>> blocks_by_line_;
};

}  // namespace

bool is_kernel_stub(const llvm::Function& function) {
  return is_kernel(function) && function.getParent()->getFunction(
                                    (kKernelBodyPrefix + function.getName()).str()) != nullptr;
}

bool calls_source_function(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && is_source_function(*callee) && call->getDebugLoc();
}

void mark_statements(llvm::Module& module) {
  for (llvm::Function* function : source_functions(module)) {
    if (!is_kernel_stub(*function)) StatementMarker(*function).run();
  }
}

}  // namespace clscope::frontend
