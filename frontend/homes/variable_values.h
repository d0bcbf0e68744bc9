// What the compiler knows of a variable's values, in terms of wave code.
#pragma once

#include <string>
#include <vector>

#include "program/wave_code.h"

namespace clscope::frontend::homes {

enum class Number : std::uint8_t { unsigned_integer, signed_integer, real, boolean, pointer };

// One scalar of a variable, in one of the calls of its function.
struct PartValues {
  program::SiteId call = program::SiteId::none;
  std::string name;
  unsigned bits = 32;
  Number number = Number::unsigned_integer;
  std::vector<program::ValueId> values;
  // From the recipes of the code before it was optimised. They serve if the others find no home.
  std::vector<program::ValueId> early_values;
  // The first blocks of the loops in which the source steps it.
  std::vector<program::BlockId> counts_in;
};

struct VariableValues {
  std::vector<PartValues> parts;
  bool is_used = false;
  bool is_address_of_object = false;
  bool has_lost_values = false;  // Some that it is given are not even computable from what is left.
  // It is an array that the back end keeps in registers, although it is indexed at run time.
  bool is_promoted = false;
  bool is_indexed = false;  // And instructions choose among those registers by an index.
};

}  // namespace clscope::frontend::homes
