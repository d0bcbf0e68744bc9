// Lets the child of a fork go on when another thread was simulating at that moment. That thread
// does not exist in the child, and left the simulator half-way through a step. The jobs that were
// in it fail, and later ones get a fresh simulator.
#pragma once

#include "runtime/engine/scheduler/simulator.h"

namespace clscope::runtime {

class ForkRecovery {
 public:
  ForkRecovery(Simulator& simulator, HostInterface& host) : simulator_(simulator), host_(host) {}

  void forked_while_running() { is_needed_ = true; }
  bool is_needed() const { return is_needed_; }
  // Resets the simulator, and gives the commands that were lost with it.
  std::vector<Ref<Event>> recover();
  // Recovers if no command is lost by it. Throws std::runtime_error if the simulator still holds
  // some, because it can take no job until the scheduler has collected those.
  void before_submit();

 private:
  Simulator& simulator_;
  HostInterface& host_;
  bool is_needed_ = false;
};

}  // namespace clscope::runtime
