// The values of wave code that registers hold while an asm statement runs. A lane mask is one bit
// in each lane to the vector ALU, and one or two words to everything else, so this converts.
#pragma once

#include "frontend/assembly/statement.h"
#include "program/wave_builder.h"

namespace clscope::frontend {

class RegisterValues {
 public:
  RegisterValues(program::WaveBuilder& wave, const Subtarget& subtarget)
      : wave_(wave), chip_(subtarget.chip()) {}

  // A register that nothing has set holds 0.
  program::ValueId read(const program::Location& location);
  void write(const program::Location& location, program::ValueId value);
  void run(const arch::isa::Meaning& meaning);

 private:
  // The words that a ballot of a b1 gave.
  struct Ballot {
    program::ValueId bit = program::kNone;
    program::ValueId high = program::kNone;
    program::BlockId block = 0;
  };

  program::ValueId read_lane_mask(std::uint32_t first);
  program::ValueId ballot(program::ValueId bit);

  program::WaveBuilder& wave_;
  arch::isa::Chip chip_;
  std::map<Register, program::ValueId> words_;
  // By their low words. Along a chain of carries these save the ballots, which are left unused.
  std::map<program::ValueId, Ballot> ballots_;
};

}  // namespace clscope::frontend
