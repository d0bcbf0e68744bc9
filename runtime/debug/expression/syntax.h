// Parses OpenCL C's expressions, without those that change anything, and with gdb's `first@count`.
#pragma once

#include <optional>

#include "runtime/debug/expression/tokens.h"

namespace clscope::runtime::debug {

// As a cast has it: "global const uint*".
struct TypeName {
  std::string base;
  std::optional<program::Space> space;
  unsigned stars = 0;
};

struct Node {
  enum class Kind : std::uint8_t {
    number,
    name,
    unary,
    binary,
    conditional,
    index,
    member,  // `text` is its name.
    call,
    cast,  // With several operands, a vector literal.
    size_of_type,
  };
  Kind kind = Kind::number;
  std::string text;
  std::vector<Node> operands;
  TypeName type;
};

// It needs no declarations, so a condition can be checked before its kernel is built. Throws
// DebugError.
Node parse(std::span<const Token> tokens);

}  // namespace clscope::runtime::debug
