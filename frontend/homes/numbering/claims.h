// Turns the words that cells hold into claims about the wave code's values.
#pragma once

#include <unordered_map>

#include "frontend/homes/numbering/liveness.h"
#include "frontend/homes/numbering/machine_samples.h"

namespace clscope::frontend::homes {

// The first and the last of the blocks of wave code from which lanes come to a flow block.
struct Context {
  BlockId first = kNone;
  BlockId last = 0;
};

class Claims {
 public:
  Claims(const program::Kernel& kernel, const CellCode& code, const WaveSamples& wave,
         SamplePool& pool);

  // Runs a block, and claims each cell for as long as it is live. In a block that `repeats`, only
  // the cells that it does not write are claimed.
  void add_block(std::uint32_t block, CellWords cells, const LiveCells& at_end,
                 const Context& context, bool repeats, MachineSamples& machine);
  std::vector<program::HeldPiece> take();

 private:
  struct Half {
    ValueId value = kNone;
    bool is_high = false;
  };

  void find_limits();
  bool is_claimable(ValueId value, const Context& context) const;
  std::vector<program::Piece> pieces_in(Cell cell, const CellWords& cells, const Context& context,
                                        const MachineSamples& machine);

  const program::Kernel& kernel_;
  const CellCode& code_;
  const WaveSamples& wave_;
  SamplePool& pool_;
  std::unordered_map<Word, std::vector<Half>> halves_;
  // By value: a block after every loop whose last trip it depends on. Within such a loop,
  // its samples stand for the current trip.
  std::vector<BlockId> earliest_;
  std::vector<bool> may_be_undefined_;
  std::vector<bool> varies_by_lane_;  // It is computed from a local id.
  std::vector<program::HeldPiece> held_;
};

}  // namespace clscope::frontend::homes
