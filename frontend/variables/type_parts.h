// The scalars that a variable's type is made of: its fields, elements and lanes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "frontend/homes/variable_values.h"

namespace llvm {
class DIType;
}

namespace clscope::frontend {

struct TypePart {
  std::string name;  // As the source would select it: ".position.x", "[3]". Empty for a scalar.
  std::uint64_t first_bit = 0;
  unsigned bits = 32;  // At most 64.
  homes::Number number = homes::Number::unsigned_integer;
};

// By rising offset. A union counts as its largest member. Only the first thousand or so are listed:
// no more can be in registers.
std::vector<TypePart> parts_of(const llvm::DIType* type);

}  // namespace clscope::frontend
