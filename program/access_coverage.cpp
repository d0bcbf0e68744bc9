#include "program/access_coverage.h"

namespace clscope::program {

std::vector<BlockId> blocks_of_accesses(const WaveCode& code) {
  std::vector<BlockId> blocks(code.accesses.size(), kNone);
  for (BlockId block = 0; block < code.blocks.size(); ++block) {
    for (const Instruction& instruction : code.blocks[block].instructions) {
      if (is_access(instruction.op)) blocks[instruction.immediate] = block;
    }
  }
  return blocks;
}

}  // namespace clscope::program
