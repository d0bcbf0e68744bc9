// Branches on GCN and RDNA. One that is not taken costs its issue slot, and one that is taken holds
// its wave for `alu.branch_clocks`. The executor has decided where the wave goes, so the branch
// that is taken is the first of the block that leads there.
#pragma once

#include "sim/timing/cu/wave.h"

namespace clscope::sim::timing {

class BranchUnit {
 public:
  explicit BranchUnit(const arch::Device& device) : taken_(device.alu.branch_clocks * kClock) {}

  void execute(Wave& wave, const TimedOp& op, OpTally& tally) const {
    const bool is_taken =
        !wave.has_branched && op.operand != program::kNone && op.operand == wave.next_block;
    wave.has_branched |= is_taken;
    issue(wave, op, tally, is_taken);
  }

  // Gives whether the loop goes round again: it has a trip for each distinct index.
  bool repeats_index_loop(Wave& wave, const TimedOp& op, OpTally& tally) const {
    const bool is_taken = wave.trace.take<Word>() != 0;
    issue(wave, op, tally, is_taken);
    return is_taken;
  }

 private:
  void issue(Wave& wave, const TimedOp& op, OpTally& tally, bool is_taken) const {
    const Tick length = is_taken ? std::max<Tick>(taken_, op.length) : op.length;
    tally.waited += length - op.length;
    wave.advance_to(wave.time + length, Cause::branch, op.site);
  }

  Tick taken_;
};

}  // namespace clscope::sim::timing
