// What a GCN or RDNA instruction computes, as a few wave operations, so that arithmetic is defined
// once. The stepper, the search for variables' homes and inline assembly all start from it. The
// tables are in meanings/, and follow the pseudocode of AMD's ISA manuals.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "arch/isa/assembly.h"
#include "program/location.h"

namespace clscope::arch::isa {

// A register and the value that is read from it or written to it: 32 bits, or a b1 for a lane mask.
// SCC is a scalar register that holds 0 or 1.
struct RegisterValue {
  program::Location location;
  program::ValueId value = program::kNone;
};

// All reads happen before all writes. A write to a vector register leaves inactive lanes as they
// are, and one to a lane mask clears their bits.
struct Meaning {
  program::WaveCode code;  // One block.
  std::vector<RegisterValue> reads;
  std::vector<RegisterValue> writes;
  bool is_scalar = false;     // It is computed once for the wave.
  bool ignores_exec = false;  // It writes to a vector register's inactive lanes too.
};

// Takes what parse_assembly() gives. Nothing for an instruction that is not in the tables, as one
// that touches memory, branches or indexes registers is not, or has a modifier that they lack.
std::optional<Meaning> meaning_of(std::span<const Assembly> instruction, const Chip& chip);

}  // namespace clscope::arch::isa
