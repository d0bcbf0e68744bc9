// The program-scope variables that kernels use, as bytes.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstdint>
#include <vector>

#include "program/program.h"

namespace llvm {
class Constant;
class DataLayout;
class GlobalVariable;
}  // namespace llvm

namespace clscope::frontend {

class DataTable {
 public:
  explicit DataTable(std::vector<program::ProgramData>& data) : data_(data) {}

  // Adds the variable when it is first asked for.
  std::uint32_t index_of(const llvm::GlobalVariable& global);
  const program::ProgramData& operator[](std::uint32_t index) const { return data_[index]; }

 private:
  void write(const llvm::Constant& value, std::uint64_t offset, const llvm::DataLayout& layout,
             program::ProgramData& into);

  std::vector<program::ProgramData>& data_;
  llvm::DenseMap<const llvm::GlobalVariable*, std::uint32_t> indices_;
};

}  // namespace clscope::frontend
