// Runs a launch file through the driver, as a host program would.
#pragma once

#include "runtime/launch_file/launch_file.h"

namespace clscope::cli {

struct PlayOptions {
  bool checks = true;  // Compare the buffers with what they expect.
  bool saves = true;
};

// False if a launch was stopped or a result is not as expected, which it says on standard error.
// Throws LaunchError and FileError. The process must end soon after: nothing is released.
bool play(const launch_file::LaunchFile& file, const PlayOptions& options);

}  // namespace clscope::cli
