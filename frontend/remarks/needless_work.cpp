#include "frontend/remarks/needless_work.h"

#include <fmt/core.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "frontend/ir_support.h"

namespace clscope::frontend {
namespace {

// The kernel's argument that a load or store reaches global memory through, if that is known.
const llvm::Argument* buffer_accessed_by(const llvm::Instruction& access) {
  const llvm::Value* address = address_of(access);
  if (address == nullptr || address->getType()->getPointerAddressSpace() != kGlobal) return nullptr;
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(address, objects);
  return objects.size() == 1 ? llvm::dyn_cast<llvm::Argument>(objects.front()) : nullptr;
}

llvm::StringRef source_name_of(const llvm::Argument& argument) {
  const llvm::MDNode* names = argument.getParent()->getMetadata("kernel_arg_name");
  if (names == nullptr || argument.getArgNo() >= names->getNumOperands()) return "";
  return llvm::cast<llvm::MDString>(names->getOperand(argument.getArgNo()))->getString();
}

// A buffer that the loop stores to, and that may overlap `loaded`. Null if the loop may really
// change `loaded`: by a store to it, or through a barrier, an atomic or an unknown pointer.
const llvm::Argument* overlapping_buffer(const llvm::Loop& loop, const llvm::Argument& loaded) {
  const llvm::Argument* stored = nullptr;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& each : *block) {
      if (!each.mayWriteToMemory() || llvm::isAssumeLikeIntrinsic(&each)) continue;
      const auto* store = llvm::dyn_cast<llvm::StoreInst>(&each);
      if (store == nullptr || !store->isSimple()) return nullptr;
      if (llvm::is_contained({kLocal, kPrivate}, store->getPointerAddressSpace())) continue;
      const llvm::Argument* buffer = buffer_accessed_by(each);
      if (buffer == nullptr || buffer == &loaded) return nullptr;
      if (!buffer->hasNoAliasAttr()) stored = buffer;
    }
  }
  return stored;
}

bool joins_float_and_double_constant(const llvm::Instruction& operation) {
  const bool is_arithmetic = llvm::isa<llvm::BinaryOperator, llvm::IntrinsicInst>(operation);
  return is_arithmetic && operation.getType()->isDoubleTy() &&
         llvm::any_of(operation.operand_values(), llvm::IsaPred<llvm::FPExtInst>) &&
         llvm::any_of(operation.operand_values(), llvm::IsaPred<llvm::ConstantFP>);
}

}  // namespace

std::optional<RemarkNote> repeated_load(const llvm::DiagnosticInfoIROptimization& remark,
                                        const llvm::LoopInfo& loops) {
  const llvm::BasicBlock* block = remark.getCodeRegion();
  const llvm::Loop* loop = loops.getLoopFor(block);
  if (loop == nullptr || !remark.isLocationAvailable()) return std::nullopt;
  // The remark names its load only by its place in the source.
  for (const llvm::Instruction& load : *block) {
    const llvm::DILocation* location = load.getDebugLoc().get();
    if (!llvm::isa<llvm::LoadInst>(load) || location == nullptr ||
        location->getLine() != remark.getLocation().getLine() ||
        location->getColumn() != remark.getLocation().getColumn() ||
        !loop->isLoopInvariant(address_of(load)))
      continue;
    const llvm::Argument* loaded = buffer_accessed_by(load);
    if (loaded == nullptr || loaded->hasNoAliasAttr()) continue;
    const llvm::Argument* stored = overlapping_buffer(*loop, *loaded);
    if (stored == nullptr) continue;
    return RemarkNote{
        .kernel = block->getParent()->getName().str(),
        .location = location,
        .remark = {.text =
                       fmt::format("The same element of '{}' is loaded on every trip of a "
                                   "loop, since a store to '{}' might change it. Load it "
                                   "before the loop, or declare both pointers restrict.",
                                   source_name_of(*loaded).str(), source_name_of(*stored).str())}};
  }
  return std::nullopt;
}

std::vector<RemarkNote> double_constants(const llvm::Function& kernel,
                                         const SourceLineSet& promotions) {
  std::vector<RemarkNote> notes;
  if (promotions.empty()) return notes;
  for (const llvm::Instruction& each : llvm::instructions(kernel)) {
    const llvm::DILocation* location = each.getDebugLoc().get();
    if (location == nullptr || !joins_float_and_double_constant(each) ||
        !promotions.contains({frame_file_name(location->getFilename()), location->getLine()}))
      continue;
    notes.push_back({.kernel = kernel.getName().str(),
                     .location = location,
                     .remark = {.text = "A float is widened to meet a double constant, so this is "
                                        "computed in double precision. If single precision will "
                                        "do, write the constant with an f, as in 0.1f."}});
  }
  return notes;
}

}  // namespace clscope::frontend
