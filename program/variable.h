// A named variable of a kernel, and where on the card it lives.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "program/location.h"
#include "program/machine_code.h"

namespace clscope::program {

enum class Home : std::uint8_t {
  vector_register,
  scalar_register,
  indexed_registers,
  forwarded,
  constant_cache,
  lds,
  gds,
  scratch,
  vram,
  host_memory,
  immediate,
  optimized_out,
  unknown,
};

// The spelling that reports use, such as "vector-register".
std::string_view name_of(Home home);

// A variable, or a part of it, is in one place just before each instruction whose position is from
// `from` to `to`.
struct HomeRange {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  Home home = Home::unknown;
  std::string place;  // "v4", "s2..s3", "R3.x", "scratch+16", "lane 3 of v40".
  std::string part;   // ".x", "[3]", ".position.y"; empty for the whole.
  // The same claim, in the form that --verify-homes checks. Empty for a constant, and for a
  // variable in memory.
  std::vector<Piece> pieces;
  ObjectStart
      start;  // With `object`, for a variable in memory or in TeraScale's indexed registers.
  std::uint32_t object = kNone;
  SiteId call = SiteId::none;  // For a variable of an inlined function, which call of it.
  std::string relative;        // If the place holds not the variable but, say, "its negative".
};

struct Variable {
  std::string name;
  std::string type;
  std::string function;  // The function that declares it; empty at program scope.
  std::string file;      // Empty for the program's own source; otherwise an included file.
  std::uint32_t line = 0;
  bool is_argument = false;  // Of the kernel itself.
  std::vector<Home> homes;
  std::string detail;
  std::string why;
  std::optional<Home> points_to;
  std::uint32_t object = kNone;  // The MemoryObject that it is, or points into.
  std::vector<HomeRange> ranges;
};

}  // namespace clscope::program
