// Instruction issue. The sequencer takes a wave through its ops in order, and hands each to the
// unit that executes it. The wave's trace says which block comes next.
//
// A wave goes on until something that other waves may still change decides its time, and is then
// put back in the event queue. All state is in the waves and the units, so one sequencer serves the
// whole chip.
#pragma once

#include "sim/timing/cu/branch_unit.h"
#include "sim/timing/cu/wave.h"
#include "sim/timing/event_queue.h"

namespace clscope::sim::timing {

class Sequencer {
 public:
  Sequencer(const arch::Device& device, EventQueue& events);

  // Runs the waves that are due, and gives the first event that is not for it: `other`, or a wave
  // that has finished. Null when no event comes by `until`, or once `must_pause` is set.
  Event* run_waves(Tick until, const Event& other, const bool& must_pause);

 private:
  // The wave is left in the event queue, at a barrier, or waiting for an MSHR. One that has
  // finished is due once more, when its slot can be freed.
  void run(Wave& wave);
  // Those that give a bool give whether the wave can go on at once.
  bool issue_alu(Wave& wave, const TimedOp& op, OpTally& tally);
  bool issue_load(Wave& wave, const TimedOp& op);
  void issue_vector_memory(Wave& wave, const TimedOp& op) const;
  static void issue_lds(Wave& wave, const TimedOp& op);
  static void issue_scalar_memory(Wave& wave, const TimedOp& op);
  bool end_block(Wave& wave, const TimedOp& op, OpTally& tally);
  void end_wave(Wave& wave, OpTally& tally);
  static void enter_next_block(Wave& wave);

  EventQueue& events_;
  BranchUnit branch_unit_;
  bool skips_idle_half_;
  bool stores_count_as_loads_;
};

}  // namespace clscope::sim::timing
