#include "frontend/opencl_c/linking.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>

#include <set>

#include "frontend/ir_support.h"
#include "frontend/opencl_c/library_part.h"

namespace clscope::frontend {
namespace {

using program::BuildError;

void link_part(llvm::Module& module, const std::string& path) {
  auto buffer = llvm::MemoryBuffer::getFile(path, false, false);
  if (!buffer) throw BuildError("cannot read " + path + ": " + buffer.getError().message());
  auto library = llvm::getOwningLazyBitcodeModule(std::move(*buffer), module.getContext(), true);
  if (!library) throw BuildError(path + " is damaged: " + llvm::toString(library.takeError()));
  if (llvm::Linker::linkModules(module, std::move(*library), llvm::Linker::LinkOnlyNeeded)) {
    throw BuildError("the program clashes with the built-in library");
  }
}

// An event_t is a private pointer before OpenCL C 2.0 and a generic one from then on, but both
// mangle alike, so a call of an async copy may disagree with the library's type. Such a call is
// remade with a null event. Events carry nothing here, since waiting for any copy is a barrier.
void drop_copy_events(llvm::Function& copy) {
  for (llvm::User* user : llvm::make_early_inc_range(copy.users())) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call == nullptr || call->getFunctionType() == copy.getFunctionType()) continue;
    llvm::SmallVector<llvm::Value*> arguments(call->args());
    arguments.back() = llvm::Constant::getNullValue(copy.getReturnType());
    llvm::CallInst::Create(&copy, arguments, "", call->getIterator())
        ->setDebugLoc(call->getDebugLoc());
    call->replaceAllUsesWith(llvm::Constant::getNullValue(call->getType()));
    call->eraseFromParent();
  }
}

// The start of a built-in's symbol, which the types of its parameters follow.
std::string mangled(const std::string& name) { return "_Z" + std::to_string(name.size()) + name; }

}  // namespace

std::unique_ptr<llvm::Module> link_units(std::vector<std::unique_ptr<llvm::Module>> units) {
  // In C, an `inline` function needs an external definition in some other unit. OpenCL programs
  // rarely give one, so the inline body serves as the definition.
  for (const auto& unit : units) {
    for (llvm::Function& function : *unit) {
      if (function.hasAvailableExternallyLinkage())
        function.setLinkage(llvm::Function::WeakODRLinkage);
    }
  }
  std::unique_ptr<llvm::Module> linked = std::move(units.front());
  for (auto& unit : llvm::drop_begin(units)) {
    if (llvm::Linker::linkModules(*linked, std::move(unit)))
      throw BuildError("the programs do not link");
  }
  return linked;
}

bool is_float_built_in(const llvm::Function& function, const std::string& name) {
  return function.isDeclaration() && function.getReturnType()->getScalarType()->isFloatTy() &&
         function.getName().starts_with(mangled(name));
}

llvm::Value* native_form_of(llvm::Function& function, const std::string& name) {
  const llvm::StringRef parameters = function.getName().drop_front(mangled(name).size());
  return function.getParent()
      ->getOrInsertFunction(mangled("native_" + (name == "pow" ? "powr" : name)) + parameters.str(),
                            function.getFunctionType(), function.getAttributes())
      .getCallee();
}

void use_native_functions(llvm::Module& unit, const std::vector<std::string>& wanted) {
  for (const char* name : kWithNativeForms) {
    if (!llvm::is_contained(wanted, name) && !llvm::is_contained(wanted, "all")) continue;
    for (llvm::Function& function : unit) {
      if (is_float_built_in(function, name))
        function.replaceAllUsesWith(native_form_of(function, name));
    }
  }
}

void link_builtins(llvm::Module& module, const std::string& support_folder) {
  std::set<unsigned> parts;
  for (llvm::Function& function : module) {
    // The program may define a function with a built-in's name, which the library must not call.
    if (!function.isDeclaration() && !is_kernel(function))
      function.setLinkage(llvm::Function::InternalLinkage);
    if (function.isDeclaration() && !function.isIntrinsic())
      parts.insert(library_part_of(function.getName()));
  }
  for (const unsigned part : parts) link_part(module, library_file(support_folder, part));
  for (llvm::Function& function : module) {
    if (function.getName().contains("async_work_group") &&
        function.getName().ends_with("ocl_event"))
      drop_copy_events(function);
  }
}

}  // namespace clscope::frontend
