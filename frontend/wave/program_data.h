// Turns the program-scope variables and strings that kernels use into the bytes and relocations of
// Program::data. The translators of all kernels share one table.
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

  // The variable's index in Program::data. The first call adds it, and those that it points to.
  std::uint32_t index_of(const llvm::GlobalVariable& global);
  const program::ProgramData& operator[](std::uint32_t index) const { return data_[index]; }

 private:
  void write(const llvm::Constant& value, std::uint64_t offset, const llvm::DataLayout& layout,
             program::ProgramData& into);

  std::vector<program::ProgramData>& data_;
  llvm::DenseMap<const llvm::GlobalVariable*, std::uint32_t> indices_;
};

}  // namespace clscope::frontend
