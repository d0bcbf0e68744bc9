// The simulated chip, wired together, and the loop that runs its events.
//
//   dispatcher --groups--> compute units (cu/) --requests--> memory system (memory/)
//                                ^-- what each wave does (trace/)
#pragma once

#include <deque>
#include <map>

#include "sim/timing/cu/compute_unit.h"
#include "sim/timing/cu/sequencer.h"
#include "sim/timing/dispatcher.h"
#include "sim/timing/memory/memory_system.h"

namespace clscope::sim::timing {

class TurnQueue;

class Chip {
 public:
  explicit Chip(const arch::Device& device);
  ~Chip();

  MemorySystem& memory() { return memory_; }
  const Dispatcher& dispatcher() const { return dispatcher_; }

  // Both must stay alive until the launch has ended or been dropped. `was_queued` says that it was
  // waiting for the launch before it, during which the command processor could prepare it.
  void start(ActiveLaunch& launch, GroupSource& groups, Tick time, bool was_queued);
  // Runs until the last wave of some launch has ended, and gives that launch. Null when none ends
  // by `until`. `more_launches_wait` says that another launch is going to join those on the chip.
  ActiveLaunch* advance(Tick until, bool more_launches_wait);
  // Drops what a launch has written from the caches that nothing keeps coherent.
  void invalidate_writes_of(const ActiveLaunch& launch);
  void drop_launches();

 private:
  std::deque<ComputeUnit> make_compute_units();
  void reset(Tick time);
  void run_events(Tick until, bool more_launches_wait);

  const arch::Device& device_;
  EventQueue events_;
  MemorySystem memory_;
  Server gds_;
  std::deque<InstructionCache> instruction_caches_;
  std::deque<ComputeUnit> compute_units_;
  Sequencer sequencer_;
  Dispatcher dispatcher_;
  std::unique_ptr<TurnQueue> turns_;
  std::map<const ActiveLaunch*, std::unique_ptr<LaunchTraces>> traces_;
};

}  // namespace clscope::sim::timing
