// Finds what the optimiser computes in place of a variable that no place holds.
#pragma once

#include "frontend/homes/value_index.h"
#include "frontend/homes/variable_values.h"

namespace clscope::frontend::homes {

struct Relative {
  std::string description;  // To follow "rewritten as": "its negative", "a counter that runs down".
  HeldPieces low;
  HeldPieces high;  // Of 64 bits.
};

std::vector<Relative> relatives_of(const PartValues& part, const std::vector<ValueId>& values,
                                   ValueIndex& index);

// The b1 of which a value is the 1 or 0; kNone if there is none.
ValueId condition_of(const WaveSamples& wave, ValueId value);

}  // namespace clscope::frontend::homes
