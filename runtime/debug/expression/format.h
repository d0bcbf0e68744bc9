// Writes a term's value, and lists its parts.
#pragma once

#include "runtime/debug/expression/term.h"

namespace clscope::runtime::debug {

// As "3", "(1, 2.5)", "{a = 1, b = {2, 3}}" or "0x40 <tile+64>". What has no value says why, in
// angle brackets. `format` is 0, or one of gdb's x, t, d, u and f.
std::string text_of(const Types& types, const Term& term, const Lane& lane, char format = 0);

// The parts are a struct's fields, an array's elements, a vector's components, or what a pointer
// points to.
std::uint64_t count_parts(const Types& types, TypeId type);
// What selects one of them after the whole's name: ".x" or "[3]". Empty for an anonymous struct.
std::string selector_of(const Types& types, TypeId type, std::uint64_t index);
Term part_at(Types& types, const Term& whole, std::uint64_t index);

}  // namespace clscope::runtime::debug
