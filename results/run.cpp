#include "results/run.h"

#include <set>

namespace clscope::results {

std::optional<Strings> unknown_opcodes_of(const Run& run) {
  std::set<std::string> all;
  for (const Kernel& kernel : run.kernels) {
    if (kernel.unknown_opcodes)
      all.insert(kernel.unknown_opcodes->begin(), kernel.unknown_opcodes->end());
  }
  return all.empty() ? std::nullopt : std::optional(Strings(all.begin(), all.end()));
}

}  // namespace clscope::results
