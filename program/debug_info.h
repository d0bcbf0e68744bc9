// What the debugger needs to know of a kernel that was compiled for it: the source's types, scopes
// and variables, and the blocks of wave code at which its statements start. In such a kernel every
// variable has a place in memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "program/wave_code.h"

namespace clscope::program {

using TypeId = std::uint32_t;
using ScopeId = std::uint32_t;

enum class TypeKind : std::uint8_t {
  nothing,  // void
  boolean,
  signed_integer,
  unsigned_integer,
  real,
  pointer,
  array,
  vector,
  record,  // A struct, a class or a union.
  opaque,  // Such as an image, a sampler or an event.
};

struct Member {
  std::string name;  // Empty for an anonymous struct or union, or a base class.
  TypeId type = 0;
  std::uint32_t offset = 0;
};

struct Enumerator {
  std::string name;
  std::int64_t value = 0;
};

// A typedef is a copy of its type under another name. Qualifiers are left out.
struct SourceType {
  TypeKind kind = TypeKind::nothing;
  std::string name;  // Empty for a pointer or an array that no typedef names.
  std::uint64_t bytes = 0;
  TypeId element = kNone;       // Of a pointer, an array or a vector.
  std::uint64_t count = 0;      // Of an array's or a vector's elements.
  Space space = Space::global;  // That a pointer points into.
  std::vector<Member> members;
  std::vector<Enumerator> enumerators;
};

struct ScopedVariable {
  std::string name;
  TypeId type = 0;
  std::uint32_t line = 0;
  bool is_parameter = false;
  // It is a MemoryObject, or else at an offset in private memory.
  std::uint32_t object = kNone;
  std::uint32_t offset = 0;
  std::uint32_t argument = kNone;  // The kernel's parameter, if it is one and is never assigned.
};

// A function or a block, in one of the calls of that function. Scope 0 is the program's.
struct Scope {
  ScopeId parent = kNone;      // The scope that encloses it in the source.
  ScopeId caller = kNone;      // The scope in which its function was called.
  SiteId call = SiteId::none;  // And the line of that call.
  std::vector<ScopedVariable> variables;
};

// The name of a call's result, in the scope of the call.
inline constexpr const char* kReturnedValue = "$returned";

enum class StatementKind : std::uint8_t {
  first,          // The line is reached.
  later,          // The wave is back at a line, as after a part of it that stands on the next.
  next_trip,      // It is back at a loop's header.
  trip_in_line,   // It is back at the header of a loop that stands on one line.
  after_call,     // A function has returned into the line.
  before_access,  // What follows may be a kernel error.
};

struct Statement {
  BlockId block = 0;
  SiteId site = SiteId::none;
  ScopeId scope = 0;
  StatementKind kind = StatementKind::first;
  bool only_jumps = false;  // It may be `break`, or just a closing brace.
};

struct DebugInfo {
  std::vector<SourceType> types;
  std::vector<Scope> scopes;
  std::vector<Statement> statements;  // By rising block.
};

struct Macro {
  std::string name;  // With its parameters, as in "MIN(a,b)".
  std::string text;
};

}  // namespace clscope::program
