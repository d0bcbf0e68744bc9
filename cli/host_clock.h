// The command's part in --host-clock simulated: it makes the clock that a run's processes share,
// and has the program start with the library that reads it.
#pragma once

#include "support/process.h"

namespace clscope::cli {

// `folder` is the run's own.
void add_simulated_clock(support::ProcessSpec& program, const std::filesystem::path& folder);
// For a run that has ended: it was given a simulated clock, and its program never loaded the
// library.
bool has_missed_simulated_clock(const std::filesystem::path& folder);

}  // namespace clscope::cli
