// Lists the variables that the source gives each kernel and the functions that it calls. This is
// done on Clang's unoptimised IR, so that one that the optimiser removes is still reported.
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

// Identifies an expression in the source by its function, line and column, wherever it is inlined.
using ExpressionSite = std::tuple<const llvm::DIScope*, unsigned, unsigned>;
ExpressionSite site_of(const llvm::DILocation& location);

struct SourceVariable {
  // Its name, type and line. The homes are filled in later.
  program::Variable variable;
  // Its debug information. A kernel's parameter has two entries, because Clang makes a kernel a
  // stub that calls a function with its body.
  std::vector<const llvm::DIVariable*> entries;
  // Its index among the kernel's parameters, if it is one.
  std::uint32_t parameter = program::kNone;
  // For a pointer, the address space that it points into.
  std::optional<unsigned> pointee_space;
  // For a variable that is not private, the address space that it is in.
  std::optional<unsigned> own_space;
  // The kernel's IR refers to it as a global variable.
  bool has_ir_global = false;
};

using SourceVariables = std::map<std::string, std::vector<SourceVariable>>;  // By kernel.

// Also drops the address spaces from debug expressions, since the optimiser gives up on those.
SourceVariables list_source_variables(llvm::Module& module);

// Clang puts an address space into each debug expression, and the optimiser drops the records that
// have one when it moves a variable out of memory. It also drops those whose address is a cast to a
// generic pointer, as a struct parameter's is from OpenCL C 2.0 on.
void strip_debug_address_spaces(llvm::Module& module);

}  // namespace clscope::frontend
