// Skips those of LLVM's optional passes that would take too long on a kernel of its size.
#pragma once

#include <llvm/IR/OptBisect.h>

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace clscope::frontend {

// LLVM asks its context's gate before each optional pass, in the optimiser and in the back end.
class PassLimits : public llvm::OptPassGate {
 public:
  explicit PassLimits(const llvm::Module& module) : module_(module) {}

  bool isEnabled() const override { return true; }
  // The unit is "function (NAME)" for a pass over a whole function.
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef unit) const override;

 private:
  const llvm::Module& module_;
};

// The register coalescer and allocator cannot be skipped. This sets their options for the kernel
// that they get next.
void limit_register_allocation(const llvm::Function& kernel);

}  // namespace clscope::frontend
