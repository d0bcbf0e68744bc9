// Which values of a kernel may differ between the lanes of a wave, and where lanes that parted
// meet.
#pragma once

#include <array>
#include <vector>

#include "program/wave_code.h"

namespace clscope::sim {

// The nesting of loops. A loop is named by its first block, its header.
class Loops {
 public:
  explicit Loops(const program::WaveCode& code);

  program::BlockId innermost(program::BlockId block) const { return innermost_[block]; }
  program::BlockId parent(program::BlockId loop) const { return parent_[loop]; }
  program::BlockId last_block(program::BlockId loop) const { return last_[loop]; }
  bool contains(program::BlockId loop, program::BlockId block) const {
    return loop <= block && block <= last_[loop];
  }
  // The outermost loop that holds `inside` and not `outside`, or kNone.
  program::BlockId outermost_without(program::BlockId inside, program::BlockId outside) const;

 private:
  std::vector<program::BlockId> innermost_;
  std::vector<program::BlockId> parent_;
  std::vector<program::BlockId> last_;
};

std::vector<program::BlockId> successors(const program::Block& block);

struct Divergence {
  std::vector<bool> varies;  // By value.
  // By block: whether lanes may arrive by different edges, or at different times.
  std::vector<bool> is_join;
  std::array<bool, 3> local_id_varies{true, true, true};

  // Whether the instruction's results vary, given which of its operands do.
  bool results_vary(const program::Instruction& instruction, const program::WaveCode& code) const;
};

Divergence find_divergence(const program::WaveCode& code, const Loops& loops,
                           const std::array<bool, 3>& local_id_varies);

}  // namespace clscope::sim
