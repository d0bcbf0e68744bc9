// The compute units at work: starts groups, and moves each wave through its steps.
#pragma once

#include "sim/timing/dispatcher.h"
#include "sim/timing/load_store.h"

namespace clscope::sim::timing {

class Chip {
 public:
  explicit Chip(const arch::Device& device);

  Tick now() const { return events_.now(); }
  MemorySystem& memory() { return memory_; }
  const std::vector<Run*>& runs() const { return runs_; }

  void start(Run& run, Tick time);
  // Gives the next launch whose timed groups all end by `until`, if there is one. While
  // `expects_company`, no launch starts sampling.
  Run* advance(Tick until, bool expects_company);
  void drop_all();

 private:
  // While a compute unit has all the misses in flight that it can, loads wait, and the oldest
  // wave's goes first. Old waves thus use their lines again before young ones push them out.
  struct Gate {
    Wave* next = nullptr;
    std::vector<Wave*> waiting;  // A heap.
  };

  bool load(Wave& wave, const Step& step);
  void call_next(Gate& gate);
  void wake_dispatcher(Tick time);
  void dispatch();
  void start_group(Run& run, std::uint32_t unit);
  void resume(Wave& wave);
  bool compute(Wave& wave, const Step& step, StepTally& tally);
  void branch(Wave& wave, const Step& step, StepTally& tally) const;
  void access(Wave& wave, const Step& step);
  bool leave_block(Wave& wave, const Step& step);
  static void enter_block(Wave& wave);
  void release_barrier(Group& group, Tick time);
  void retire(Wave& wave);

  const arch::Device& device_;
  MemorySystem memory_;
  LoadStoreUnits load_store_;
  Dispatcher dispatcher_;
  EventQueue events_;
  Event dispatch_event_;
  bool dispatch_is_due_ = false;
  Tick dispatcher_free_ = 0;
  Tick wave_interval_;
  bool may_skip_half_;       // RDNA runs a wave64 as two halves, and leaves out an idle one.
  std::vector<Gate> gates_;  // By compute unit.
  std::uint64_t waves_started_ = 0;
  std::vector<Run*> runs_;
  std::size_t next_run_ = 0;
  Run* ended_ = nullptr;
  bool expects_company_ = false;
};

}  // namespace clscope::sim::timing
