// The way into sim/advice, which tries advice before it is given. A launch is run again as it is,
// to find the suspects, and then once for each of them with its cause taken away.
#pragma once

#include <functional>
#include <optional>

#include "program/build.h"
#include "sim/advice/launch_snapshot.h"
#include "sim/timing/launch_timing.h"

namespace clscope::sim::advice {

struct Means {
  // Gives null if the kernel cannot be built that way.
  std::function<std::shared_ptr<const program::Program>(const program::Rewrite&)> rebuild;
  bool sampling = true;
  // The instructions of waves that trials may still time. They count it down.
  double budget = 0;
  std::size_t least_trials = 0;  // So many suspects are tried whatever the budget.
};

// Gives the findings that gain something, by falling speedup, and then those that the budget left
// untried. Nothing if the launch cannot be repeated. `timing` is that of the launch itself.
std::optional<std::vector<results::Finding>> try_advice(const arch::Device& device,
                                                        LaunchSnapshot& snapshot,
                                                        const LaunchTiming& timing, Means& means);

}  // namespace clscope::sim::advice
