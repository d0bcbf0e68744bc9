// --check: before a launch runs, runs it once more from a lightly optimised build of its program,
// to find data races and uninitialised values. Without that setting it does nothing.
#pragma once

#include "runtime/engine/scheduler/watchdog.h"
#include "sim/exec/launch/execution.h"

namespace clscope::runtime {

class Checker {
 public:
  Checker(const Settings& settings, HostInterface& host, Watchdog& watchdog)
      : settings_(settings), host_(host), watchdog_(watchdog) {}

  // Keeps what it finds in the launch. It gives up the lock while it compiles and runs.
  void check(KernelLaunch& work);
  // Joins those findings to the errors of the launch's real run.
  void add_errors(KernelLaunch& work, sim::ExecutionResult& result) const;

 private:
  std::shared_ptr<sim::LoadedProgram> build(program::BuildRequest request);

  const Settings& settings_;
  HostInterface& host_;
  Watchdog& watchdog_;
};

}  // namespace clscope::runtime
