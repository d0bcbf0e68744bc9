// OpenCL C's operators and conversions, on terms. Each throws DebugError if the types do not fit.
#pragma once

#include "runtime/debug/expression/term.h"

namespace clscope::runtime::debug {

class Operators {
 public:
  explicit Operators(Types& of_kernel) : types(of_kernel) {}

  Term unary(const std::string& symbol, const Term& operand);
  Term binary(const std::string& symbol, const Term& left, const Term& right);
  Term conditional(const Term& condition, const Term& chosen, const Term& other);
  Term index(const Term& whole, const Term& position);
  Term member(const Term& whole, const std::string& name);
  // A scalar becomes every component of a vector.
  Term cast(const Term& operand, TypeId type);
  Term vector_literal(TypeId type, const std::vector<Term>& parts);
  // Whether a scalar is not zero, as an int.
  Term truth(const Term& operand);

  // The type to which C converts numbers before it operates on them. `what` is for messages.
  TypeId common_type(std::span<const Term> operands, std::string_view what);
  // What comparing two of this type gives.
  TypeId truth_type(TypeId type);
  [[noreturn]] void reject(std::string_view what, const Term& operand) const;

  Types& types;

 private:
  Term decayed(const Term& term);
  Term address_of(const Term& term, TypeId pointee);
  Term dereference(const Term& pointer);
  Term on_pointers(const std::string& symbol, const Term& left, const Term& right);
  Term swizzle(const Term& vector, const std::string& name);
};

// The components that such as "xy", "s0a" or "hi" picks from a vector. Empty if it is not valid.
std::vector<unsigned> components_named(std::string_view name, unsigned count);
// The name of one: "x", or "s7".
std::string component_name(unsigned index, unsigned count);

}  // namespace clscope::runtime::debug
