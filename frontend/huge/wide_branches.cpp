#include "frontend/huge/wide_branches.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "frontend/huge/notes.h"
#include "frontend/ir_support.h"
#include "frontend/passes/irreducible_loops.h"
#include "frontend/passes/optimiser.h"
#include "frontend/wave/block_order.h"

namespace clscope::frontend {
namespace {

using llvm::BasicBlock;

// A `switch` on a byte stays below this.
constexpr int kMostOpenBranches = 300;
constexpr std::size_t kSectionNodes = 32;
constexpr std::size_t kGuardsPerLevel = 8;

// One block of a loop's body, or a whole inner loop with its header first.
using BodyNode = llvm::SmallVector<BasicBlock*, 1>;
// Nodes in an order in which every branch between them leads forward.
using BodyNodes = std::vector<BodyNode>;

// The body of each loop. That of the null loop is the kernel.
llvm::MapVector<const llvm::Loop*, BodyNodes> list_bodies(llvm::Function& kernel,
                                                          const llvm::LoopInfo& loops) {
  llvm::MapVector<const llvm::Loop*, BodyNodes> bodies;
  for (const BasicBlock* each : wave_order(kernel)) {
    auto* block = const_cast<BasicBlock*>(each);
    const llvm::Loop* loop = loops.getLoopFor(block);
    bodies[loop].push_back({block});
    for (; loop != nullptr; loop = loop->getParentLoop()) {
      BodyNodes& outer = bodies[loop->getParentLoop()];
      if (loop->getHeader() == block) outer.emplace_back();
      outer.back().push_back(block);
    }
  }
  return bodies;
}

llvm::DenseMap<const BasicBlock*, unsigned> number_nodes(llvm::ArrayRef<BodyNode> nodes) {
  llvm::DenseMap<const BasicBlock*, unsigned> numbers;
  for (const auto& [number, node] : llvm::enumerate(nodes)) {
    for (const BasicBlock* block : node) numbers[block] = number;
  }
  return numbers;
}

// Cuts a body at the nodes that no branch jumps over, and gives the spans in which too many
// branches are open at once. Each can be entered only at its first node.
std::vector<llvm::ArrayRef<BodyNode>> wide_spans(llvm::ArrayRef<BodyNode> nodes) {
  const auto numbers = number_nodes(nodes);
  std::vector<llvm::ArrayRef<BodyNode>> spans;
  std::vector<int> arriving(nodes.size());
  int open = 0;
  int most_open = 0;
  for (std::size_t first = 0, at = 0; at < nodes.size(); ++at) {
    open -= arriving[at];
    if (open == 0) {
      if (most_open > kMostOpenBranches) spans.push_back(nodes.slice(first, at + 1 - first));
      first = at;
      most_open = 0;
    }
    for (const BasicBlock* block : nodes[at]) {
      for (const BasicBlock* successor : llvm::successors(block)) {
        const unsigned target = numbers.lookup(successor);
        if (target <= at) continue;
        ++arriving[target];
        most_open = std::max(most_open, ++open);
      }
    }
  }
  return spans;
}

// Flattens one span. Its first and last nodes are sections of their own, and have no guard, so a
// loop keeps its header and its latch. Branches that leave the span stay as they are.
class SpanFlattener {
 public:
  explicit SpanFlattener(llvm::ArrayRef<BodyNode> nodes)
      : nodes_(nodes),
        numbers_(number_nodes(nodes)),
        kernel_(*nodes[0][0]->getParent()),
        ir_(kernel_.getContext()),
        sections_(section_of(nodes.size() - 1) + 1) {
    next_.Initialize(ir_.getInt32Ty(), "next");
  }

  void run() {
    for (std::size_t node = 0; node < nodes_.size(); ++node)
      sections_[section_of(node)].end_node = node + 1;
    const std::vector<llvm::Instruction*> crossing = find_crossing_values();

    Section& last = sections_.back();
    last.entry = new_block(sections_.size() - 1);
    sections_.front().exit = add_guards(1, sections_.size() - 1, last.entry);
    for (const BodyNode& node : nodes_) {
      for (BasicBlock* block : node) redirect_branch(*block);
    }
    for (Section& section : llvm::drop_begin(sections_)) add_dispatch(section);

    // The control flow is now final, so SSA form can be restored.
    for (llvm::Use* use : reads_of_next_) next_.RewriteUse(*use);
    std::vector<CarriedPhi> phis;
    for (const Section& section : sections_) {
      for (const auto& [target, from] : section.targets) {
        for (llvm::PHINode& phi : target->phis()) phis.push_back(detach(phi, from));
      }
    }
    for (const CarriedPhi& phi : phis) carry(phi);
    for (llvm::Instruction* value : crossing) carry(*value);
    for (llvm::Instruction* copy : copies_) {
      copy->replaceAllUsesWith(copy->getOperand(0));
      copy->eraseFromParent();
    }
  }

 private:
  struct Section {
    std::size_t end_node = 0;
    BasicBlock* entry = nullptr;
    BasicBlock* exit = nullptr;
    // The blocks that other sections branch to, each with the dispatch block that now leads to it.
    llvm::MapVector<BasicBlock*, BasicBlock*> targets;
    // The guards that control passes on its way in.
    llvm::SmallVector<BasicBlock*, 4> guards;
  };

  // What a phi took from other sections, which must now reach it through the dispatch block.
  struct CarriedPhi {
    llvm::PHINode* phi;
    BasicBlock* dispatch;
    std::vector<std::pair<BasicBlock*, llvm::Value*>> incoming;
  };

  std::size_t section_of(std::size_t node) const {
    const std::size_t section = (node + kSectionNodes - 1) / kSectionNodes;
    return node + 1 < nodes_.size() ? section : section_of(node - 1) + 1;
  }

  // kOutside for a block that is not of the span's nodes.
  static constexpr std::size_t kOutside = ~std::size_t{0};
  std::size_t section_of(const BasicBlock* block) const {
    const auto found = numbers_.find(block);
    return found != numbers_.end() ? section_of(found->second) : kOutside;
  }

  bool is_redirected(const BasicBlock* from, const BasicBlock* to) const {
    return section_of(to) != kOutside && section_of(from) < section_of(to);
  }

  // New blocks stand before their section, and take its source position.
  BasicBlock* new_block(std::size_t section) {
    BasicBlock* first = nodes_[sections_[section - 1].end_node][0];
    ir_.SetCurrentDebugLocation(first->getTerminator()->getDebugLoc());
    return BasicBlock::Create(kernel_.getContext(), "", &kernel_, first);
  }

  void branch_on_next(BasicBlock* block, llvm::CmpInst::Predicate test, std::size_t number,
                      BasicBlock* taken, BasicBlock* otherwise) {
    ir_.SetInsertPoint(block);
    llvm::Instruction* condition = ir_.Insert(
        new llvm::ICmpInst(test, llvm::PoisonValue::get(ir_.getInt32Ty()), ir_.getInt32(number)));
    reads_of_next_.push_back(&condition->getOperandUse(0));
    ir_.CreateCondBr(condition, taken, otherwise);
  }

  // Guards the sections from `first` up to `end`, which lead on to `after`. Gives the first guard.
  BasicBlock* add_guards(std::size_t first, std::size_t end, BasicBlock* after) {
    const std::size_t step = llvm::divideCeil(end - first, kGuardsPerLevel);
    while (end > first) {
      const std::size_t start = end - std::min(step, end - first);
      BasicBlock* guard = new_block(start);
      BasicBlock* exit = new_block(end);
      ir_.SetInsertPoint(exit);
      ir_.CreateBr(after);
      for (std::size_t section = start; section < end; ++section)
        sections_[section].guards.push_back(guard);
      BasicBlock* inside = nullptr;
      if (end - start > 1) {
        inside = add_guards(start, end, exit);
      } else {
        inside = sections_[start].entry = new_block(start);
        sections_[start].exit = exit;
      }
      branch_on_next(guard, llvm::CmpInst::ICMP_ULT, sections_[end - 1].end_node, inside, after);
      after = guard;
      end = start;
    }
    return after;
  }

  // Setting `next` does no harm if the branch then stays within the section.
  void redirect_branch(BasicBlock& block) {
    llvm::Instruction* branch = block.getTerminator();
    llvm::SmallVector<llvm::Value*, 2> targets;
    for (unsigned i = 0; i < branch->getNumSuccessors(); ++i) {
      BasicBlock* target = branch->getSuccessor(i);
      if (!is_redirected(&block, target)) continue;
      sections_[section_of(target)].targets.insert({target, nullptr});
      targets.push_back(ir_.getInt32(numbers_.at(target)));
      branch->setSuccessor(i, sections_[section_of(&block)].exit);
    }
    if (targets.size() == 2) {
      ir_.SetInsertPoint(branch);
      targets[0] = ir_.CreateSelect(branch->getOperand(0), targets[0], targets[1]);
      ir_.CreateBr(branch->getSuccessor(0));
      branch->eraseFromParent();
    }
    if (!targets.empty()) next_.AddAvailableValue(&block, targets[0]);
  }

  // Leads from the section's entry to the block that `next` names.
  void add_dispatch(Section& section) {
    BasicBlock* block = section.entry;
    for (auto& [target, from] : section.targets) {
      from = block;
      if (target == section.targets.back().first) break;
      BasicBlock* otherwise = new_block(section_of(target));
      branch_on_next(block, llvm::CmpInst::ICMP_EQ, numbers_.at(target), target, otherwise);
      block = otherwise;
    }
    ir_.SetInsertPoint(block);
    ir_.CreateBr(section.targets.back().first);
  }

  static BasicBlock* block_of(const llvm::Use& use) {
    auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
    return phi != nullptr ? phi->getIncomingBlock(use) : user->getParent();
  }

  // The values that are used outside the section that computes them. Those of the first block
  // and of the last node still dominate their uses.
  std::vector<llvm::Instruction*> find_crossing_values() const {
    std::vector<llvm::Instruction*> values;
    for (const BodyNode& node : nodes_.drop_back()) {
      for (BasicBlock* block : node) {
        if (block == nodes_[0][0]) continue;
        const auto crosses = [&](const llvm::Use& use) {
          return section_of(block_of(use)) != section_of(block);
        };
        for (llvm::Instruction& instruction : *block) {
          if (llvm::any_of(instruction.uses(), crosses)) values.push_back(&instruction);
        }
      }
    }
    return values;
  }

  // Starts a variable that is first set in this section. It is poison at the section's guards, so
  // the search for its definitions never goes further back.
  void start_variable(llvm::SSAUpdater& variable, llvm::Type* type, std::size_t section) {
    variable.Initialize(type, "");
    llvm::Value* poison = llvm::PoisonValue::get(type);
    if (section == 0) variable.AddAvailableValue(nodes_[0][0], poison);
    for (BasicBlock* guard : sections_[section].guards) variable.AddAvailableValue(guard, poison);
  }

  CarriedPhi detach(llvm::PHINode& phi, BasicBlock* dispatch) {
    CarriedPhi carried{&phi, dispatch};
    for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i) {
      if (is_redirected(phi.getIncomingBlock(i), phi.getParent()))
        carried.incoming.emplace_back(phi.getIncomingBlock(i), phi.getIncomingValue(i));
    }
    phi.removeIncomingValueIf(
        [&](unsigned i) { return is_redirected(phi.getIncomingBlock(i), phi.getParent()); }, false);
    return carried;
  }

  void carry(const CarriedPhi& carried) {
    std::size_t first = kOutside;
    for (const auto& [block, value] : carried.incoming) first = std::min(first, section_of(block));
    llvm::SSAUpdater variable;
    start_variable(variable, carried.phi->getType(), first);
    for (const auto& [block, value] : carried.incoming) {
      // A value from an earlier section is not available in the block until it has been carried
      // there itself. The copy gives it a use in that block.
      llvm::Value* copy = value;
      if (auto* made = llvm::dyn_cast<llvm::Instruction>(value);
          made != nullptr && section_of(made->getParent()) != section_of(block)) {
        copy = copies_.emplace_back(
            new llvm::FreezeInst(value, "", block->getTerminator()->getIterator()));
      }
      variable.AddAvailableValue(block, copy);
    }
    carried.phi->addIncoming(variable.GetValueAtEndOfBlock(carried.dispatch), carried.dispatch);
  }

  void carry(llvm::Instruction& value) {
    llvm::SSAUpdater variable;
    const std::size_t section = section_of(value.getParent());
    start_variable(variable, value.getType(), section);
    variable.AddAvailableValue(value.getParent(), &value);
    std::vector<llvm::Use*> uses;
    for (llvm::Use& use : value.uses()) {
      if (section_of(block_of(use)) != section) uses.push_back(&use);
    }
    for (llvm::Use* use : uses) variable.RewriteUse(*use);
  }

  llvm::ArrayRef<BodyNode> nodes_;
  llvm::DenseMap<const BasicBlock*, unsigned> numbers_;
  llvm::Function& kernel_;
  llvm::IRBuilder<> ir_;
  std::vector<Section> sections_;
  llvm::SSAUpdater next_;
  std::vector<llvm::Use*> reads_of_next_;
  std::vector<llvm::Instruction*> copies_;
};

// The innermost loop body that has a wide span and whose first block is not among `done`. Empty if
// there is none.
BodyNodes find_wide_body(llvm::Function& kernel, const llvm::DenseSet<BasicBlock*>& done = {}) {
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  auto bodies = list_bodies(kernel, loops);
  for (auto& [loop, body] : llvm::reverse(bodies)) {
    if (!done.contains(body[0][0]) && !wide_spans(body).empty()) return std::move(body);
  }
  return {};
}

}  // namespace

void flatten_wide_branches(llvm::Module& module, llvm::TargetMachine& machine) {
  for (llvm::Function* kernel : kernels_of(module)) {
    if (find_wide_body(*kernel).empty()) continue;
    run_passes(*kernel, machine, "lower-switch,unreachableblockelim");
    make_loops_reducible(*kernel, machine);
    llvm::DenseSet<BasicBlock*> done;
    // Flattening adds blocks to the enclosing loops, so the bodies are listed anew each time.
    for (BodyNodes body; !(body = find_wide_body(*kernel, done)).empty(); done.insert(body[0][0])) {
      for (const llvm::ArrayRef<BodyNode> span : wide_spans(body)) SpanFlattener(span).run();
    }
    if (done.empty()) continue;
    note_huge_kernel(*kernel, "over " + llvm::Twine(kMostOpenBranches) + " branches open at once",
                     "their blocks are laid out in a row of guarded sections");
  }
}

}  // namespace clscope::frontend
