#include "frontend/huge/pass_limits.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "frontend/huge/long_blocks.h"
#include "frontend/huge/notes.h"
#include "frontend/ir_support.h"
#include "frontend/passes/optimiser.h"

namespace clscope::frontend {
namespace {

struct SizeLimit {
  std::size_t (*measure)(const llvm::Function&);
  std::size_t most;
  const char* what;

  // Says in the log what is then done.
  bool is_exceeded(const llvm::Function& kernel, const llvm::Twine& remedy) const {
    if (measure(kernel) <= most) return false;
    note_huge_kernel(kernel, "over " + llvm::Twine(most) + " " + what, remedy);
    return true;
  }
};

std::size_t count_blocks(const llvm::Function& kernel) { return kernel.size(); }

std::size_t count_loops(const llvm::Function& kernel) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(kernel, back_edges);
  return back_edges.size();
}

std::size_t most_branches_to_one_block(const llvm::Function& kernel) {
  std::size_t most = 0;
  for (const llvm::BasicBlock& block : kernel)
    most = std::max<std::size_t>(most, llvm::pred_size(&block));
  return most;
}

// It counts on through the row of blocks that split_long_blocks() makes of one.
std::size_t most_accesses_in_a_row(const llvm::Function& kernel) {
  std::size_t most = 0;
  const auto continues = [](const llvm::BasicBlock* block) {
    const llvm::BasicBlock* before = block->getSinglePredecessor();
    return before != nullptr && before->getSingleSuccessor() != nullptr;
  };
  for (const llvm::BasicBlock& first : kernel) {
    if (continues(&first)) continue;
    std::size_t count = 0;
    const llvm::BasicBlock* block = &first;
    do {
      for (const llvm::Instruction& each : *block) count += address_of(each) != nullptr ? 1 : 0;
      block = block->getSingleSuccessor();
    } while (block != nullptr && continues(block));
    most = std::max(most, count);
  }
  return most;
}

// As in x[i + 1], x[i + 2] and so on, where each sum is converted to 64 bits.
std::size_t most_indices_from_one_value(const llvm::Function& kernel) {
  const auto is_converted = [](const llvm::User* user) {
    return llvm::isa<llvm::BinaryOperator>(user) && user->hasOneUser() &&
           llvm::isa<llvm::SExtInst, llvm::ZExtInst, llvm::TruncInst>(*user->user_begin());
  };
  std::size_t most = 0;
  for (const llvm::Instruction& value : llvm::instructions(kernel))
    most = std::max<std::size_t>(most, llvm::count_if(value.users(), is_converted));
  return most;
}

constexpr SizeLimit kManyBlocks{count_blocks, 1000, "blocks"};
constexpr SizeLimit kVeryManyBlocks{count_blocks, 4000, "blocks"};
constexpr SizeLimit kManyLoops{count_loops, 256, "loops"};
constexpr SizeLimit kWideJoin{most_branches_to_one_block, 2048, "branches to one block"};
constexpr SizeLimit kLongRow{most_accesses_in_a_row, kMostBlockAccesses, "accesses in a row"};
constexpr SizeLimit kManyIndices{most_indices_from_one_value, 2048,
                                 "indices computed from one value"};

struct PassLimit {
  // As LLVM gives it to the gate.
  llvm::StringRef pass;
  const SizeLimit& limit;
};

// The optimiser's passes go by their classes' names, and the back end's by their options'.
// docs/kernel-language.md has the same table.
constexpr PassLimit kPassLimits[] = {
    // For each conversion, it lists all the users of the values that are converted.
    {"InstCombinePass", kManyIndices},
    // For each block that leads to a join, these go through all the others.
    {"SimplifyCFGPass", kWideJoin},
    {"JumpThreadingPass", kWideJoin},
    {"GVNPass", kWideJoin},
    // Its uniformity analysis follows each branch to the end of the branches around it.
    {"AMDGPUUniformIntrinsicCombinePass", kManyBlocks},
    // These compare each access, or its address, with the others.
    {"SLPVectorizerPass", kLongRow},
    {"slsr", kLongRow},
    {"nary-reassociate", kLongRow},
    {"postmisched", kLongRow},
    // It would join the row into one block again.
    {"branch-folder", kLongRow},
    // It starts again after each loop that it changes.
    {"codegenprepare", kManyLoops},
    // For each block, these go through much of the kernel, or through all its registers.
    {"postmisched", kManyBlocks},
    {"slsr", kVeryManyBlocks},
    {"nary-reassociate", kVeryManyBlocks},
    {"gvn", kVeryManyBlocks},
    {"machine-cse", kVeryManyBlocks},
    {"si-opt-vgpr-liverange", kVeryManyBlocks},
    {"machine-scheduler", kVeryManyBlocks},
    {"machine-latecleanup", kVeryManyBlocks},
};

}  // namespace

bool PassLimits::shouldRunPass(llvm::StringRef pass, llvm::StringRef unit) const {
  if (!unit.consume_front("function (") || !unit.consume_back(")")) return true;
  for (const auto& [name, limit] : kPassLimits) {
    if (name != pass) continue;
    const llvm::Function* kernel = module_.getFunction(unit);
    if (kernel != nullptr && limit.is_exceeded(*kernel, "LLVM's pass '" + pass + "' is skipped"))
      return false;
  }
  return true;
}

// The second value of each option is LLVM's default.
void limit_register_allocation(const llvm::Function& kernel) {
  const bool is_huge = kVeryManyBlocks.is_exceeded(
      kernel, "LLVM's passes 'register-coalescer' and 'greedy' are bounded");
  // How often the coalescer may merge into a live range that has over 100 definitions.
  set_llvm_option("large-interval-freq-threshold", is_huge ? "0" : "256");
  // How many blocks the allocator may visit when it looks for where to split a live range.
  set_llvm_option("grow-region-complexity-budget", is_huge ? "200" : "10000");
}

}  // namespace clscope::frontend
