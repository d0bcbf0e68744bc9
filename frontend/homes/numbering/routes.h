// The ways that a lane takes through the machine code, from the start of one block of wave code to
// the start of the next. Between the two lie the blocks that the back end added, such as the
// structuriser's, which many routes share and each for its own purpose.
#pragma once

#include "frontend/homes/numbering/machine_flow.h"
#include "frontend/homes/wave_samples.h"

namespace clscope::frontend::homes {

struct Route {
  BlockId from = 0;
  BlockId to = kNone;     // kNone if it ends the kernel.
  Word mask = kZeroWord;  // The bits of each sample that reach `to` this way.
  // The flow blocks between the two, each after those that lead to it.
  std::vector<std::uint32_t> blocks;
  // Nothing is known of what it brings: no such way was found in the machine code, or it enters a
  // loop whose top was not found there.
  bool is_lost = false;

  bool closes_loop() const { return to <= from; }
};

struct Routes {
  Routes(const MachineFlow& flow, const WaveSamples& wave, SamplePool& pool);

  // By block of wave code. It is kNone for a block that has no start of its own in the machine
  // code.
  std::vector<std::uint32_t> start_of;
  std::vector<std::vector<Route>> leaving;
  // By flow block: it is in a loop that the wave code lacks, as one that indexes registers is.
  std::vector<bool> repeats;
};

}  // namespace clscope::frontend::homes
