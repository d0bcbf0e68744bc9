// Small queries of LLVM IR that several stages of the pipeline share.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instruction.h>

#include <array>
#include <cstdint>
#include <vector>

#include "frontend/sites/site_finder.h"
#include "program/build.h"

namespace clscope::frontend {

// LLVM's numbers for AMD's address spaces.
enum IrAddressSpace : unsigned {
  kGeneric = 0,
  kGlobal = 1,
  kRegion = 2,
  kLocal = 3,
  kConstant = 4,
  kPrivate = 5,
};

bool is_kernel(const llvm::Function& function);
std::vector<llvm::Function*> kernels_of(llvm::Module& module);

// The three sizes in the metadata of reqd_work_group_size or work_group_size_hint.
std::array<std::uint32_t, 3> xyz_of(const llvm::MDNode& node);

// The most work-items in a group of a kernel that requires no particular size: the card's usual
// limit, unless the kernel's attribute amdgpu_flat_work_group_size gives another.
std::uint32_t group_size_limit(const llvm::Function& kernel, const program::Target& target);

// The address of a load, store or atomic; otherwise null.
const llvm::Value* address_of(const llvm::Instruction& instruction);

// Whether a debug value's operand is the variable, or a fragment of it, as it stands. Otherwise the
// expression computes the variable from the operand.
bool is_direct_value(const llvm::DIExpression& expression);

// In the order of first use. It includes those reached through constant expressions and through the
// initialisers of other globals.
std::vector<const llvm::GlobalVariable*> globals_used_by(const llvm::Function& function);

}  // namespace clscope::frontend
