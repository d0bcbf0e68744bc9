// Resolves an expression's names and types.
#pragma once

#include "runtime/debug/expression/syntax.h"
#include "runtime/debug/expression/term.h"

namespace clscope::runtime::debug {

// What names mean at one place in a kernel.
class Names {
 public:
  using ItemFunction = std::function<Scalar(const Lane&, std::uint64_t dimension)>;

  virtual ~Names() = default;
  virtual Types& types() const = 0;
  // Throws DebugError if there is no such name.
  virtual Term find(const std::string& name) const = 0;
  // Such as get_global_id. Null if it is no such function.
  virtual ItemFunction item_function(const std::string& name) const = 0;
};

// Throws DebugError.
Term bind(const Node& node, const Names& names);

}  // namespace clscope::runtime::debug
