// A work-group's barrier. It holds each wave that arrives until all the others have arrived too or
// have finished, and lets them go `alu.barrier_clocks` after the last. The GDS's global wave
// sync is the same for one wave of each group of a launch.
#pragma once

#include <vector>

#include "sim/timing/event_queue.h"

namespace clscope::sim::timing {

struct Wave;

class Barrier {
 public:
  // For a new group. A group of one wave passes barriers at no cost.
  void reset(std::uint32_t waves, Tick release_latency) {
    running_ = waves;
    latency_ = waves > 1 ? release_latency : 0;
  }

  // The wave is due again when the barrier opens.
  void arrive(Wave& wave, EventQueue& events);
  // A wave has run its last block, so nobody waits for it any more.
  void leave(Tick time, EventQueue& events);
  // Lets the waiting waves go, since the launch has been abandoned.
  void give_up(Tick time, EventQueue& events);

 private:
  void open_if_complete(Tick time, EventQueue& events);

  std::uint32_t running_ = 0;  // The group's waves that have not finished.
  Tick latency_ = 0;
  std::vector<Wave*> waiting_;
};

}  // namespace clscope::sim::timing
