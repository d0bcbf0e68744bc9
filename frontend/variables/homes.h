// The last stage of the pipeline: gives each source variable of a kernel its homes (registers, LDS,
// scratch and so on), and the reason for them. It joins what the earlier stages recorded:
//
//   source_variables.h               which variables the source declares
//   values.h                         which values of the wave code each variable has
//   homes/numbering/held_pieces.h    where the machine code has each of those
//   passes/memory_marks.h            which variables stayed in memory
#pragma once

#include "frontend/homes/numbering/held_pieces.h"
#include "frontend/variables/pointer_origins.h"
#include "frontend/variables/values.h"
#include "program/placement.h"

namespace clscope::frontend {

struct HomeEvidence {
  const program::Target& target;
  const MemoryMarks& marks;
  const Translation& translation;
  const PointerOrigins& origins;
  const KernelValues& values;
  const homes::Holdings& holdings;
  const std::vector<program::Place>& objects;  // By index into Kernel::objects.
  bool is_optimised;
};

// Fills in the kernel's variables and spill slots, and the names in its listing.
void find_homes(const std::vector<SourceVariable>& variables, const HomeEvidence& evidence,
                program::Kernel& kernel);

}  // namespace clscope::frontend
