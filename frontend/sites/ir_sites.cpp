#include "frontend/sites/ir_sites.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include "frontend/sites/site_finder.h"

namespace clscope::frontend {
namespace {

using program::SiteId;

bool reads_parameter(const llvm::Instruction& instruction) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  if (load == nullptr) return false;
  const auto* base = llvm::dyn_cast<llvm::IntrinsicInst>(
      load->getPointerOperand()->stripInBoundsConstantOffsets());
  return base != nullptr && base->getIntrinsicID() == llvm::Intrinsic::amdgcn_kernarg_segment_ptr;
}

// The site of one of `relatives`, if possible one in the instruction's own block.
SiteId site_among(const auto& relatives, const llvm::Instruction& instruction,
                  const IrSites& sites) {
  SiteId found = SiteId::none;
  for (const llvm::Value* value : relatives) {
    const auto* relative = llvm::dyn_cast<llvm::Instruction>(value);
    const SiteId site = relative != nullptr ? sites.lookup(relative) : SiteId::none;
    if (site == SiteId::none) continue;
    if (relative->getParent() == instruction.getParent()) return site;
    if (found == SiteId::none) found = site;
  }
  return found;
}

// A block that the optimiser put on an edge belongs to the branch that leads to it.
SiteId site_on_entry(const llvm::BasicBlock& block, const IrSites& sites, SiteId otherwise) {
  for (const llvm::BasicBlock* from : llvm::predecessors(&block)) {
    if (const SiteId site = sites.lookup(from->getTerminator()); site != SiteId::none) return site;
  }
  return otherwise;
}

}  // namespace

IrSites find_ir_sites(const llvm::Function& function, program::Kernel& kernel) {
  SiteFinder finder(kernel.code.sites);
  const llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
  IrSites sites;
  std::vector<const llvm::Instruction*> without_line;
  for (const llvm::BasicBlock* block : order) {
    for (const llvm::Instruction& instruction : *block) {
      const SiteId site = reads_parameter(instruction)
                              ? kernel.site
                              : finder.site_of(instruction.getDebugLoc().get());
      sites[&instruction] = site;
      if (site == SiteId::none) without_line.push_back(&instruction);
    }
  }
  for (const llvm::Instruction* each : llvm::reverse(without_line))
    sites[each] = site_among(each->users(), *each, sites);
  for (const llvm::Instruction* each : without_line) {
    SiteId& site = sites[each];
    if (site == SiteId::none) site = site_among(each->operand_values(), *each, sites);
    if (site != SiteId::none) continue;
    site = each->getPrevNode() != nullptr ? sites.lookup(each->getPrevNode())
                                          : site_on_entry(*each->getParent(), sites, kernel.site);
  }
  return sites;
}

}  // namespace clscope::frontend
