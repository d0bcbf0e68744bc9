// Which values of the tagged IR each variable has, and how those values flow.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <map>
#include <string>

#include "frontend/amdgpu/tags.h"
#include "frontend/passes/memory_marks.h"
#include "frontend/variables/followed_values.h"
#include "frontend/variables/source_variables.h"

namespace clscope::frontend {

using Tags = llvm::SmallVector<Tag, 2>;

struct VariableValues {
  Tags values;
  llvm::SmallVector<std::uint32_t, 1> parameters;  // That it is a copy of.
  std::vector<std::string> constants;
  bool is_derived = false;  // At some point it can only be worked out from other values.
  bool is_address_of_object = false;
  bool was_used = false;  // Before optimising.
};

// What a pointer derives from: a parameter, or the holder of a marked object, or a global.
struct PointerOrigin {
  std::uint32_t parameter = program::kNone;
  std::string holder;
  bool operator==(const PointerOrigin&) const = default;
};

struct ValueFlow {
  Tags operands;  // Only for an instruction that just passes them on, such as a phi.
  Tags users;
  llvm::SmallVector<std::uint32_t, 1> parameters;  // Among those operands.
  bool is_indexed = false;                         // It picks a vector's element at run time.
};

struct ValueTrace {
  llvm::DenseMap<const llvm::DIVariable*, VariableValues> variables;
  llvm::DenseMap<const llvm::DIVariable*, PointerOrigin> origins;  // Empty where several.
  llvm::DenseMap<Tag, ValueFlow> flow;
  std::map<Site, Tags> by_site;

  // Before the back end, while parameters are still pointers.
  void note_origins(const llvm::Function& kernel, const FollowedVariables& followed);
  // Once the IR is tagged.
  void note_values(const llvm::Function& kernel);
  // Then, for the variables that debug records have lost.
  void note_followed(const FollowedVariables& followed);

 private:
  void note_origin(const llvm::DIVariable* variable, const llvm::Value* value);
};

}  // namespace clscope::frontend
