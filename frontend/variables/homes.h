// Gives each variable of a kernel its homes, and the reason for them.
#pragma once

#include "frontend/variables/locations.h"
#include "frontend/variables/value_trace.h"
#include "frontend/wave/translate.h"

namespace clscope::frontend {

struct Evidence {
  const program::Target& target;
  const program::Kernel& kernel;
  const MemoryMarks& marks;
  const Translation& translation;
  const ValueTrace& trace;
  const Locations& locations;
  bool is_optimised;
};

std::vector<program::Variable> find_homes(const std::vector<SourceVariable>& variables,
                                          const Evidence& evidence);

}  // namespace clscope::frontend
