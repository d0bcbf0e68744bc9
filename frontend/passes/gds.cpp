#include "frontend/passes/gds.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "frontend/ir_support.h"
#include "frontend/opencl_c/kernel_interface.h"

namespace clscope::frontend {
namespace {

constexpr const char* kGdsAttribute = "clscope-gds";

}  // namespace

llvm::GlobalVariable* move_to_gds(llvm::GlobalVariable* variable) {
  variable->addAttribute(kGdsAttribute);
  variable->setExternallyInitialized(true);
  return variable;
}

void find_gds_variables(llvm::Module& module) {
  if (llvm::GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations")) {
    for (llvm::Value* entry : annotations->getInitializer()->operands()) {
      const auto* fields = llvm::cast<llvm::Constant>(entry);
      auto* variable =
          llvm::dyn_cast<llvm::GlobalVariable>(fields->getOperand(0)->stripPointerCasts());
      llvm::StringRef text;
      if (variable != nullptr && variable->getAddressSpace() == kLocal &&
          llvm::getConstantStringInfo(fields->getOperand(1), text) && text == "gds") {
        move_to_gds(variable);
      }
    }
    annotations->eraseFromParent();
  }
  for (llvm::Function* kernel : kernels_of(module)) {
    for (llvm::Argument& argument : kernel->args()) {
      if (is_counter(argument))
        argument.addAttr(llvm::Attribute::get(module.getContext(), kGdsAttribute));
    }
  }
}

void protect_gds_accesses(llvm::Module& module) {
  for (llvm::Function* kernel : kernels_of(module)) {
    for (llvm::Instruction& access : llvm::instructions(*kernel)) {
      const llvm::Value* address = address_of(access);
      if (address == nullptr || !points_into_gds(address, access)) continue;
      if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&access)) load->setVolatile(true);
      if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) store->setVolatile(true);
    }
  }
}

bool is_in_gds(const llvm::Value* object) {
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(object))
    return variable->hasAttribute(kGdsAttribute);
  const auto* parameter = llvm::dyn_cast<llvm::Argument>(object);
  return parameter != nullptr &&
         parameter->getParent()->getAttributes().hasParamAttr(parameter->getArgNo(), kGdsAttribute);
}

bool points_into_gds(const llvm::Value* address, const llvm::Instruction& access) {
  const unsigned space = address->getType()->getPointerAddressSpace();
  if (space != kLocal && space != kGeneric) return false;
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(address, objects, nullptr, 0);
  if (llvm::none_of(objects, is_in_gds)) return false;
  if (objects.size() > 1)
    throw program::BuildError("a pointer into the GDS must always point into the same variable",
                              stack_of(access));
  return true;
}

}  // namespace clscope::frontend
