#include "frontend/passes/memory_marks.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <map>

#include "frontend/ir_support.h"
#include "frontend/passes/gds.h"

namespace clscope::frontend {
namespace {

constexpr const char* kMark = "clscope.object";

void set_mark(llvm::Instruction& access, std::uint32_t object) {
  llvm::IRBuilder<> ir(access.getContext());
  access.setMetadata(kMark, llvm::MDNode::get(access.getContext(),
                                              llvm::ConstantAsMetadata::get(ir.getInt32(object))));
}

MarkedObject describe(const llvm::GlobalVariable& global) {
  MarkedObject object{.is_local = !is_in_gds(&global),
                      .is_in_gds = is_in_gds(&global),
                      .size = global.getDataLayout().getTypeAllocSize(global.getValueType()),
                      .holder = global.getName().str()};
  llvm::SmallVector<llvm::DIGlobalVariableExpression*> sources;
  global.getDebugInfo(sources);
  for (const llvm::DIGlobalVariableExpression* source : sources)
    object.variables.push_back(source->getVariable());
  return object;
}

MarkedObject describe(llvm::AllocaInst& slot) {
  MarkedObject object{
      .size = slot.getAllocationSize(slot.getDataLayout()).value_or(llvm::TypeSize::getZero()),
      .holder = slot.getName().str()};
  llvm::SmallVector<llvm::DbgVariableRecord*> records;
  llvm::findDbgUsers(&slot, records);
  for (const llvm::DbgVariableRecord* record : records) {
    // Any other record describes a pointer variable that points at the alloca.
    const bool is_the_slot = record->isDbgDeclare() || record->getExpression()->startsWithDeref();
    if (is_the_slot && !llvm::is_contained(object.variables, record->getVariable())) {
      object.variables.push_back(record->getVariable());
      const auto fragment = record->getExpression()->getFragmentInfo();
      object.first_bits.push_back(fragment ? fragment->OffsetInBits : 0);
    }
  }
  return object;
}

}  // namespace

MemoryMarks::MemoryMarks(llvm::Module& module) {
  for (llvm::Function* kernel : kernels_of(module)) mark_kernel(*kernel);
  lay_out_gds(module);
}

void MemoryMarks::lay_out_gds(llvm::Module& module) {
  std::map<std::string, std::uint32_t> offsets;
  std::map<std::string, std::uint32_t> ends;  // By kernel.
  // global_barrier's counter, which has no source variable, must have one address in all kernels,
  // so it goes first.
  for (const bool is_shared : {true, false}) {
    for (MarkedObject& object : objects_) {
      if (!object.is_in_gds || object.variables.empty() != is_shared) continue;
      const llvm::Align alignment =
          module.getDataLayout().getPreferredAlign(module.getNamedGlobal(object.holder));
      object.offset =
          offsets.try_emplace(object.holder, llvm::alignTo(ends[object.kernel], alignment))
              .first->second;
      ends[object.kernel] =
          std::max<std::uint64_t>(ends[object.kernel], object.offset + object.size);
    }
  }
  for (const auto& [name, offset] : offsets) {
    llvm::GlobalVariable* variable = module.getNamedGlobal(name);
    variable->replaceAllUsesWith(llvm::ConstantExpr::getIntToPtr(
        llvm::IRBuilder<>(module.getContext()).getInt32(offset), variable->getType()));
    variable->eraseFromParent();
  }
}

void MemoryMarks::mark_kernel(llvm::Function& kernel) {
  llvm::DenseMap<const llvm::Value*, std::uint32_t> index_of;
  const auto add = [&](const llvm::Value* value, MarkedObject object) {
    object.kernel = kernel.getName();
    object.source_holder = object.holder;
    object.name = object.variables.empty()
                      ? (value->getType()->getPointerAddressSpace() == kLocal ? value->getName()
                                                                              : "a temporary")
                      : object.variables.front()->getName();
    index_of[value] = objects_.size();
    objects_.push_back(std::move(object));
  };
  for (const llvm::GlobalVariable* global : globals_used_by(kernel)) {
    if (global->getAddressSpace() == kLocal) add(global, describe(*global));
  }
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      slot->setName("object" + llvm::Twine(objects_.size()));
      add(slot, describe(*slot));
    }
  }
  for (llvm::Instruction& access : llvm::instructions(kernel)) {
    const llvm::Value* address = address_of(access);
    if (address == nullptr) continue;
    const unsigned space = address->getType()->getPointerAddressSpace();
    if (space != kLocal && space != kPrivate) continue;
    // Called for its error, if the pointer may be in the GDS or elsewhere.
    points_into_gds(address, access);
    const llvm::Value* origin = llvm::getUnderlyingObjectAggressive(address);
    const std::uint32_t index = index_of.lookup_or(origin, program::kNone);
    const llvm::DILocation* site = access.getDebugLoc().get();
    if (site != nullptr) {
      const auto [known, added] = by_site_.try_emplace(site, index);
      if (!added && known->second != index) known->second = program::kNone;
    }
    if (index == program::kNone) continue;
    set_mark(access, index);
    if (site != nullptr) objects_[index].access_sites.insert(site);
    llvm::APInt offset(32, 0);
    if (address->stripAndAccumulateConstantOffsets(kernel.getDataLayout(), offset, true) !=
        origin) {
      objects_[index].is_indexed_at_run_time = true;
    }
  }
}

void MemoryMarks::before_lds_layout(llvm::Module& module) {
  for (std::uint32_t index = 0; index < objects_.size(); ++index) {
    const MarkedObject& object = objects_[index];
    llvm::GlobalVariable* global = object.is_local ? module.getNamedGlobal(object.holder) : nullptr;
    if (global == nullptr) continue;
    llvm::BasicBlock& entry = module.getFunction(object.kernel)->getEntryBlock();
    probes_.emplace_back(index,
                         new llvm::FreezeInst(global, "", entry.getTerminator()->getIterator()));
  }
}

void MemoryMarks::after_lds_layout() {
  for (const auto& [index, probe] : probes_) {
    llvm::APInt offset(32, 0);
    const llvm::Value* holder = probe->getOperand(0)->stripAndAccumulateConstantOffsets(
        probe->getDataLayout(), offset, true);
    objects_[index].holder = holder->getName();
    objects_[index].offset = offset.getZExtValue();
    probe->eraseFromParent();
  }
  probes_.clear();
}

void MemoryMarks::mark_new_accesses(llvm::Module& module) const {
  for (llvm::Function* kernel : kernels_of(module)) {
    for (llvm::Instruction& access : llvm::instructions(*kernel)) {
      const llvm::Value* address = address_of(access);
      if (address == nullptr || access.hasMetadata(kMark)) continue;
      const std::uint32_t index = by_site_.lookup_or(access.getDebugLoc().get(), program::kNone);
      // All of a built-in has one location, and global_barrier reads the launch's sizes too.
      const unsigned space = address->getType()->getPointerAddressSpace();
      if (index != program::kNone && objects_[index].is_in_gds &&
          (space == kLocal || space == kGeneric))
        set_mark(access, index);
      // An access at a constant address may be two that were merged, and span two variables.
      if (index == program::kNone || !objects_[index].is_local ||
          llvm::isa<llvm::Constant>(address))
        continue;
      const llvm::Value* holder = llvm::getUnderlyingObjectAggressive(address);
      if (holder->getName() == objects_[index].holder) set_mark(access, index);
    }
  }
}

std::uint32_t MemoryMarks::mark_of(const llvm::Instruction& access) {
  const llvm::MDNode* mark = access.getMetadata(kMark);
  if (mark == nullptr) return program::kNone;
  return llvm::mdconst::extract<llvm::ConstantInt>(mark->getOperand(0))->getZExtValue();
}

}  // namespace clscope::frontend
