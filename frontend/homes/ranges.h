// Gives each variable the ranges over which it is in a place: those of the pieces that hold its
// values or, where the optimiser has rewritten it, a relative of it.
#pragma once

#include "frontend/homes/place_names.h"
#include "frontend/homes/value_index.h"
#include "frontend/homes/variable_values.h"

namespace clscope::frontend::homes {

struct FoundRanges {
  std::vector<program::HomeRange> ranges;
  std::vector<std::string> constants;  // Its values that are known when compiling.
  bool varies = false;                 // It has other values too.
  bool is_computed = false;            // And the wave code computes one of those.
  // If no place holds it: one that holds what an instruction makes of it.
  std::optional<program::Location> within;
};

// One for each variable. The kernel's listing ends at `last_position`.
std::vector<FoundRanges> find_ranges(const std::vector<VariableValues>& variables,
                                     ValueIndex& index, const PlaceNames& names,
                                     std::uint32_t last_position);

}  // namespace clscope::frontend::homes
