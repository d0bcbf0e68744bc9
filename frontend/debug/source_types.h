// Describes the source's types to the debugger, from LLVM's debug information.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "program/debug_info.h"

namespace llvm {
class DICompositeType;
class DIType;
}  // namespace llvm

namespace clscope::frontend {

class SourceTypes {
 public:
  explicit SourceTypes(std::vector<program::SourceType>& table) : table_(table) {}

  // Adds the type to the table, with all that it refers to. Null stands for void.
  program::TypeId id_of(const llvm::DIType* type);

 private:
  program::SourceType describe(const llvm::DIType& type);
  program::SourceType describe_array(const llvm::DICompositeType& array, unsigned dimension);
  program::SourceType describe_record(const llvm::DICompositeType& record);

  std::vector<program::SourceType>& table_;
  llvm::DenseMap<const llvm::DIType*, program::TypeId> ids_;
};

}  // namespace clscope::frontend
