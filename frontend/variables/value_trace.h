// Records which IR values each source variable has after optimisation, and how those values flow
// into each other. Values are named by their tags (amdgpu/tags.h), so the record stays valid while
// the back end rewrites the IR.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <map>
#include <string>

#include "frontend/amdgpu/tags.h"
#include "frontend/variables/source_variables.h"
#include "frontend/variables/tracked_values.h"

namespace clscope::frontend {

using Tags = llvm::SmallVector<Tag, 2>;

// Everything that one variable holds at some point of the kernel.
struct VariableValues {
  Tags values;
  // The kernel's parameters that it is a copy of.
  llvm::SmallVector<std::uint32_t, 1> parameters;
  std::vector<std::string> constants;
  // At some point no value holds it, and a debug expression computes it from others.
  bool is_derived = false;
  bool is_address_of_object = false;
  // Something read it before optimisation.
  bool was_used = false;
};

// What a pointer variable points into: a kernel's parameter, or the IR global or alloca that
// `holder` names.
struct PointerOrigin {
  std::uint32_t parameter = program::kNone;
  std::string holder;
  bool operator==(const PointerOrigin&) const = default;
};

// One tagged instruction's neighbours in the data flow.
struct ValueFlow {
  // The instructions among its copied_operands().
  Tags operands;
  Tags users;
  // The kernel's parameters among its copied_operands().
  llvm::SmallVector<std::uint32_t, 1> parameters;
  // It reads or writes a vector's element at an index known only at run time.
  bool is_indexed = false;
};

struct ValueTrace {
  llvm::DenseMap<const llvm::DIVariable*, VariableValues> variables;
  // A pointer that has several origins has an empty entry.
  llvm::DenseMap<const llvm::DIVariable*, PointerOrigin> origins;
  llvm::DenseMap<Tag, ValueFlow> flow;
  std::map<ExpressionSite, Tags> by_site;

  // Call these three in order. The first must run before the back end, which turns parameters into
  // loads from the argument block.
  void note_origins(const llvm::Function& kernel, const TrackedVariables& tracked);
  // Reads the debug records and the data flow, once the IR is tagged.
  void note_values(const llvm::Function& kernel);
  // Fills in the variables whose debug records were lost.
  void note_tracked(const TrackedVariables& tracked);

 private:
  void note_origin(const llvm::DIVariable* variable, const llvm::Value* value);
};

}  // namespace clscope::frontend
