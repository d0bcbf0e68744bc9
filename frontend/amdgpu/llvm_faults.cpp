#include "frontend/amdgpu/llvm_faults.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Target/TargetMachine.h>

#include "frontend/passes/optimiser.h"

namespace clscope::frontend {
namespace {

constexpr const char* kSinkStop = "; clscope-sink-stop";

// A loop with several latches comes out of the structuriser with more than one, and lanes that
// leave it then lose their values.
void merge_latches(llvm::Function& function, llvm::TargetMachine& machine) {
  const llvm::DominatorTree tree(function);
  const llvm::LoopInfo loops(tree);
  if (llvm::any_of(loops.getLoopsInPreorder(),
                   [](const llvm::Loop* loop) { return loop->getNumBackEdges() > 1; }))
    run_passes(function, machine, "loop-simplify");
}

// The structuriser hoists a free instruction, such as an extractelement, out of an else block when
// a phi takes it, and then drops the phi. Where more paths meet than those of one if and its else,
// some lanes are left with no value: `if (p || q) f(); else a = g();` loses the old `a` where only
// q holds. It leaves alone an instruction that is out of the block already.
void hoist_else_values(llvm::Function& function, const llvm::TargetMachine& machine) {
  const llvm::DominatorTree tree(function);
  const llvm::TargetTransformInfo costs = machine.getTargetTransformInfo(function);
  for (llvm::BasicBlock& block : function) {
    llvm::BasicBlock* join = block.getSingleSuccessor();
    if (join == nullptr || block.isEntryBlock() || !tree.isReachableFromEntry(&block) ||
        (block.hasNPredecessors(1) && join->hasNPredecessors(2)))
      continue;
    llvm::Instruction* above = tree.getNode(&block)->getIDom()->getBlock()->getTerminator();
    for (const llvm::PHINode& phi : join->phis()) {
      auto* value = llvm::dyn_cast<llvm::Instruction>(phi.getIncomingValueForBlock(&block));
      if (value != nullptr && value->getParent() == &block &&
          llvm::isSafeToSpeculativelyExecute(value) &&
          costs.getInstructionCost(value, llvm::TargetTransformInfo::TCK_Latency) == 0 &&
          llvm::all_of(value->operands(),
                       [&](const llvm::Use& each) { return tree.dominates(each.get(), above); }))
        value->moveBefore(above->getIterator());
    }
  }
}

// On GCN 1 and 2, `x > k ? x : -k` is taken for `x > k ? -x : -k`, and becomes a minimum. A select
// of integers does not.
void hide_false_minimums(llvm::Function& function) {
  namespace pattern = llvm::PatternMatch;
  for (llvm::Instruction& each : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* select = llvm::dyn_cast<llvm::SelectInst>(&each);
    if (select == nullptr || !select->getType()->getScalarType()->isFloatTy()) continue;
    llvm::Value* x = nullptr;
    const llvm::APFloat* compared = nullptr;
    const llvm::APFloat* chosen = nullptr;
    if (!pattern::match(select->getCondition(),
                        pattern::m_FCmp(pattern::m_Value(x), pattern::m_APFloat(compared))) ||
        !pattern::match(select,
                        pattern::m_c_Select(pattern::m_Specific(x), pattern::m_APFloat(chosen))) ||
        !chosen->bitwiseIsEqual(-*compared))
      continue;
    llvm::IRBuilder<> builder(select);
    llvm::Type* bits = select->getType()->getWithNewType(builder.getInt32Ty());
    llvm::Value* choice = builder.CreateSelect(
        select->getCondition(), builder.CreateBitCast(select->getTrueValue(), bits),
        builder.CreateBitCast(select->getFalseValue(), bits));
    select->replaceAllUsesWith(builder.CreateBitCast(choice, select->getType()));
    select->eraseFromParent();
  }
}

}  // namespace

void avoid_faulty_shapes(llvm::Module& module, llvm::TargetMachine& machine) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    merge_latches(function, machine);
    hoist_else_values(function, machine);
    if (machine.getTargetCPU().starts_with("gfx6") || machine.getTargetCPU().starts_with("gfx7"))
      hide_false_minimums(function);
  }
}

void add_sink_stops(llvm::MachineFunction& function) {
  const llvm::TargetInstrInfo& info = *function.getSubtarget().getInstrInfo();
  for (llvm::MachineBasicBlock& block : function) {
    for (llvm::MachineInstr& each : block) {
      if (info.getName(each.getOpcode()) != "ATOMIC_FENCE") continue;
      llvm::BuildMI(block, each, each.getDebugLoc(), info.get(llvm::TargetOpcode::INLINEASM))
          .addExternalSymbol(kSinkStop)
          .addImm(llvm::InlineAsm::Extra_HasSideEffects | llvm::InlineAsm::Extra_MayStore);
    }
  }
}

void remove_sink_stops(llvm::MachineFunction& function) {
  for (llvm::MachineBasicBlock& block : function) {
    for (llvm::MachineInstr& each : llvm::make_early_inc_range(block)) {
      if (each.isInlineAsm() && each.getOperand(0).getSymbolName() == kSinkStop)
        each.eraseFromParent();
    }
  }
}

}  // namespace clscope::frontend
