// Finds the loops in which a few groups could stay far longer than the rest. No sample is sure to
// meet those groups, however even it looks.
#pragma once

#include <span>

#include "sim/exec/launch/execution.h"

namespace clscope::sim::timing {

// The first block of the loop whose last block this is, or kNone.
program::BlockId loop_closed_by(const program::WaveCode& code, program::BlockId id);

// Whether some loop ends on a condition that depends on the group's id or on what it loaded.
bool has_loop_that_varies_by_group(const program::WaveCode& code);

// Whether some loop is among the blocks that neither list of counts has seen run.
bool has_unseen_loop(const program::WaveCode& code, std::span<const BlockCount> timed,
                     std::span<const BlockCount> probed);

}  // namespace clscope::sim::timing
