// What the blocks that a kernel's waves run, and the addresses that they use, can depend on, beyond
// the launch's sizes and arguments.
#pragma once

#include "program/program.h"

namespace clscope::sim::timing {

struct Dependences {
  struct Reach {
    bool any() const { return branches || addresses; }

    bool branches = false;
    bool addresses = false;
  };

  explicit Dependences(const program::Kernel& kernel);

  Reach on_data;  // Anything that it loads.
  // On global memory that the kernel also writes, and so on the order of groups if they race.
  bool on_own_writes = false;
  // On when other waves run, even without a data race.
  bool on_wave_order = false;
};

}  // namespace clscope::sim::timing
