// Runs one target many times over, in parallel, with a progress bar on a terminal.
#pragma once

#include <functional>

#include "cli/target.h"

namespace clscope::cli {

struct RunOutcome {
  results::Run run;  // With its `error`, if it failed.
  int status = 0;
  bool was_killed = false;  // By a signal, so running it again may succeed.
};

using OnOutcome = std::function<void(std::size_t index, RunOutcome outcome)>;

// Outcomes come in any order. After an interruption some never come.
void run_batch(const Target& target, const Arguments& arguments, const std::vector<Changes>& runs,
               const OnOutcome& on_outcome);
std::vector<RunOutcome> run_all(const Target& target, const Arguments& arguments,
                                const std::vector<Changes>& runs);

}  // namespace clscope::cli
