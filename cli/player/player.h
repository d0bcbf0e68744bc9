// Runs a launch file through the driver, as a host program would.
#pragma once

#include "results/run.h"
#include "runtime/launch_file/launch_file.h"

namespace clscope::cli {

struct PlayOptions {
  bool checks = true;  // Compare the buffers with what they expect.
  bool saves = true;
};

struct PlayOutcome {
  bool has_completed = false;  // No launch was stopped.
  std::vector<results::FailedExpectation> failures;
};

// Throws LaunchError and FileError. The process must end soon after: nothing is released.
PlayOutcome play(const launch_file::LaunchFile& file, const PlayOptions& options);

}  // namespace clscope::cli
