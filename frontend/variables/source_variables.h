// The variables that the source gives each kernel, listed before the optimiser touches them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "program/variable.h"

namespace llvm {
class DILocation;
class DIScope;
class DIVariable;
class Module;
}  // namespace llvm

namespace clscope::frontend {

// An expression in the source: its function, line and column.
using Site = std::tuple<const llvm::DIScope*, unsigned, unsigned>;
Site site_of(const llvm::DILocation& location);

struct SourceVariable {
  program::Variable variable;                    // With no home yet.
  std::vector<const llvm::DIVariable*> entries;  // Clang describes a kernel's parameter twice.
  std::uint32_t parameter = program::kNone;
  std::optional<unsigned> pointee_space;  // For a pointer.
  std::optional<unsigned> own_space;      // For a variable that is not private.
  std::string global_name;
  bool is_aggregate = false;
  std::uint64_t bytes = 0;
  std::vector<Site> assigned_from;
};

using SourceVariables = std::map<std::string, std::vector<SourceVariable>>;  // By kernel.

// Also drops the address spaces from debug expressions, since the optimiser gives up on those.
SourceVariables list_source_variables(llvm::Module& module);

}  // namespace clscope::frontend
