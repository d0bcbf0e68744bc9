#include "frontend/parallel/shares.h"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/IR/Module.h>

#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

// Work is counted in instructions of the IR. Even an empty kernel passes through every pass.
constexpr std::size_t kWorkOfAnyKernel = 100;
// A worker has LLVM set itself up again, which takes as long as about half of this.
constexpr std::size_t kLeastWorkOfShare = 200;

struct Load {
  Share kernels;
  std::size_t work = 0;
};

// What LLVM does with a variable depends on all its uses: one that is never written becomes a
// constant. So kernels stay together if they share one.
llvm::IntEqClasses tie_kernels(const std::vector<llvm::Function*>& kernels) {
  llvm::IntEqClasses tied(kernels.size());
  llvm::DenseMap<const llvm::GlobalVariable*, unsigned> first_user;
  for (unsigned kernel = 0; kernel < kernels.size(); ++kernel) {
    for (const llvm::GlobalVariable* global : globals_used_by(*kernels[kernel])) {
      if (!global->isConstant())
        tied.join(kernel, first_user.try_emplace(global, kernel).first->second);
    }
  }
  tied.compress();
  return tied;
}

}  // namespace

std::vector<Share> plan_shares(llvm::Module& module, unsigned processes) {
  const std::vector<llvm::Function*> kernels = kernels_of(module);
  const auto stands_alone = [](const llvm::Function& function) {
    return function.isDeclaration() || (is_kernel(function) && function.use_empty());
  };
  if (processes < 2 || kernels.size() < 2 || !llvm::all_of(module, stands_alone)) return {};

  const llvm::IntEqClasses tied = tie_kernels(kernels);
  std::vector<Load> groups(tied.getNumClasses());
  std::size_t all_work = 0;
  for (unsigned kernel = 0; kernel < kernels.size(); ++kernel) {
    const std::size_t work = kWorkOfAnyKernel + kernels[kernel]->getInstructionCount();
    groups[tied[kernel]].kernels.push_back(kernel);
    groups[tied[kernel]].work += work;
    all_work += work;
  }
  std::ranges::sort(groups, std::greater(), &Load::work);
  const std::size_t worth_starting = 1 + (all_work - groups.front().work) / kLeastWorkOfShare;
  std::vector<Load> loads(std::min<std::size_t>({groups.size(), worth_starting, processes}));
  if (loads.size() < 2) return {};
  for (const Load& group : groups) {
    Load& least = *std::ranges::min_element(loads, {}, &Load::work);
    llvm::append_range(least.kernels, group.kernels);
    least.work += group.work;
  }
  std::vector<Share> shares;
  for (Load& load : loads) std::ranges::sort(shares.emplace_back(std::move(load.kernels)));
  return shares;
}

void keep_only(const Share& share, llvm::Module& module, program::Program& program) {
  std::vector<program::Kernel> kept;
  for (const auto& [index, kernel] : llvm::enumerate(kernels_of(module))) {
    if (std::ranges::binary_search(share, index)) {
      kept.push_back(std::move(program.kernels[index]));
    } else {
      kernel->eraseFromParent();
    }
  }
  program.kernels = std::move(kept);
}

}  // namespace clscope::frontend
