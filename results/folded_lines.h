// A kernel that is built from many inlined calls has thousands of lines, each with its stack, and a
// program may launch it thousands of times. So most of its launches keep a shorter list.
#pragma once

#include "results/timing.h"

namespace clscope::results {

// If there are over 256 lines, this adds up those that have the same `line`, and drops the stacks.
void fold_many_lines(Timing& timing);

}  // namespace clscope::results
