// Small questions that every stage asks of LLVM IR.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instruction.h>

#include <array>
#include <cstdint>
#include <vector>

namespace clscope::frontend {

// LLVM's numbers for AMD's address spaces.
enum AddressSpace : unsigned {
  kGeneric = 0,
  kGlobal = 1,
  kRegion = 2,
  kLocal = 3,
  kConstant = 4,
  kPrivate = 5,
};

bool is_kernel(const llvm::Function& function);
std::vector<llvm::Function*> kernels_of(llvm::Module& module);

// Of an attribute such as reqd_work_group_size.
std::array<std::uint32_t, 3> three_numbers(const llvm::MDNode& node);

// The innermost line in the file that defines the kernel. Code from an included file is charged to
// the line that calls it.
std::uint32_t line_of(const llvm::DILocation* location);
inline std::uint32_t line_of(const llvm::Instruction& instruction) {
  return line_of(instruction.getDebugLoc().get());
}

// The address of a load, store or atomic; otherwise null.
const llvm::Value* address_of(const llvm::Instruction& instruction);

// Whether a debug value is the variable itself, or a part of it, and not a recipe for it.
bool is_plain(const llvm::DIExpression& expression);

// In the order of first use, also through constant expressions.
std::vector<const llvm::GlobalVariable*> globals_used_by(const llvm::Function& function);

}  // namespace clscope::frontend
