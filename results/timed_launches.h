// With --time-only, some of a kernel's launches may be timed and others not.
#pragma once

#include "results/run.h"

namespace clscope::results {

inline std::uint64_t timed_launches_of(const KernelSummary& summary) {
  if (!summary.classes) return summary.example.timing ? summary.launches : 0;
  std::uint64_t count = 0;
  for (const LaunchClass& each : *summary.classes) count += each.launches;
  return std::min(count, summary.launches);
}

}  // namespace clscope::results
