// How thoroughly a launch is to be timed.
#pragma once

namespace clscope::sim {

struct TimingOptions {
  bool estimate = false;  // Execute only the groups that are timed: buffers are then not valid.
  bool sampling = true;   // Time only a sample of a large launch's groups, and of repeats.
  bool details = false;   // Also record what only the HTML report and traces show.
};

}  // namespace clscope::sim
