#include "frontend/passes/card_functions.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "frontend/amdgpu/subtarget.h"
#include "frontend/ir_support.h"
#include "frontend/passes/gds.h"

namespace clscope::frontend {
namespace {

// The most work-items that a group of any kernel in the module can have, rounded up to whole waves.
std::uint64_t largest_group(llvm::Module& module, const program::Target& target) {
  std::uint64_t largest = target.max_group_size;
  for (const llvm::Function* kernel : kernels_of(module)) {
    const llvm::MDNode* required = kernel->getMetadata("reqd_work_group_size");
    largest = std::max<std::uint64_t>(largest, group_size_limit(*kernel, target));
    if (required == nullptr) continue;
    const auto [x, y, z] = xyz_of(*required);
    largest = std::max<std::uint64_t>(largest, std::min(x * y * z, target.max_required_group_size));
  }
  return llvm::alignTo(largest, target.wave_size);
}

}  // namespace

void define_card_functions(llvm::Module& module, const program::Target& target) {
  llvm::IRBuilder<> ir(module.getContext());
  const auto define = [&](const char* name, llvm::function_ref<llvm::Value*()> result) {
    llvm::Function* function = module.getFunction(std::string("__clscope_") + name);
    if (function == nullptr || !function->isDeclaration()) return;
    ir.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", function));
    ir.CreateRet(result());
  };
  const auto local_array = [&](const char* name, unsigned element_bits, std::uint64_t count) {
    llvm::Type* type = llvm::ArrayType::get(ir.getIntNTy(element_bits), count);
    return new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::InternalLinkage,
                                    llvm::PoisonValue::get(type), name, nullptr,
                                    llvm::GlobalValue::NotThreadLocal, kLocal);
  };
  define("wave_size", [&] { return ir.getInt32(target.wave_size); });
  define("generation", [&] { return ir.getInt32(subtarget_of(target).generation); });
  define("max_group_size", [&] { return ir.getInt32(target.max_group_size); });
  define("has_direct_to_lds", [&] { return ir.getInt32(target.has_direct_to_lds ? 1 : 0); });
  define("word_for_each_item",
         [&] { return local_array("shuffles", 32, largest_group(module, target)); });
  define("long_for_each_wave", [&] {
    return local_array("wave_totals", 64, largest_group(module, target) / target.wave_size);
  });
  define("groups_arrived", [&] { return move_to_gds(local_array(kGroupsArrived, 32, 1)); });
}

}  // namespace clscope::frontend
