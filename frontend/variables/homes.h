// The last stage of the pipeline: gives each source variable of a kernel its homes (registers, LDS,
// scratch and so on), and the reason for them. It joins what the earlier stages recorded:
//
//   source_variables.h     which variables the source declares
//   value_trace.h          which tagged IR values each variable has
//   locations.h            where the back end put each tagged value
//   passes/memory_marks.h  which variables stayed in memory
#pragma once

#include "frontend/variables/locations.h"
#include "frontend/variables/value_trace.h"
#include "frontend/wave/translate.h"

namespace clscope::frontend {

struct HomeEvidence {
  const program::Target& target;
  const program::Kernel& kernel;
  const MemoryMarks& marks;
  const Translation& translation;
  const ValueTrace& trace;
  const Locations& locations;
  bool is_optimised;
};

std::vector<program::Variable> find_homes(const std::vector<SourceVariable>& variables,
                                          const HomeEvidence& evidence);

}  // namespace clscope::frontend
