// The thresholds of clscope compare, which let a script fail when a kernel has become slower or
// uses more registers.
#pragma once

#include <optional>

#include "results/run.h"

namespace clscope::cli {

struct Thresholds {
  std::optional<double> time_growth_percent;
  std::optional<double> register_growth;
};

// A sentence for each threshold that `after` passes. Throws UsageError if a time is wanted and a
// run was not timed.
results::Strings regressions(const results::Run& before, const results::Run& after,
                             const Thresholds& thresholds);

}  // namespace clscope::cli
