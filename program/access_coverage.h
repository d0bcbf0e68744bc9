// Which machine instructions perform each access of the wave code.
#pragma once

#include <vector>

#include "program/wave_code.h"

namespace clscope::program {

// For each of WaveCode::accesses, the block that makes it.
std::vector<BlockId> blocks_of_accesses(const WaveCode& code);

}  // namespace clscope::program
