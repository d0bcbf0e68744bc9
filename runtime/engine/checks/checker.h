// --check: looks at each command as it starts. A launch is run once more, from a lightly optimised
// build of its program, before it runs for real. Without that setting it does nothing.
#pragma once

#include "runtime/engine/checks/command_order.h"
#include "runtime/engine/scheduler/watchdog.h"
#include "sim/checks/check.h"
#include "sim/exec/launch/execution.h"

namespace clscope::runtime {

class Checker {
 public:
  Checker(const Settings& settings, HostInterface& host, Watchdog& watchdog,
          const CommandOrder& order)
      : settings_(settings), host_(host), watchdog_(watchdog), order_(order) {}

  // Keeps what it finds in the launch. It gives up the lock while it compiles and runs.
  void check_launch(const Event& event);
  // Joins those findings to the errors of the launch's real run.
  void add_errors(KernelLaunch& work, sim::ExecutionResult& result) const;

 private:
  std::shared_ptr<sim::LoadedProgram> build(program::BuildRequest request);
  std::vector<sim::Hazard> hazards_of(const Event& event) const;
  void remember(const Event& event, sim::CheckResult& result) const;

  const Settings& settings_;
  HostInterface& host_;
  Watchdog& watchdog_;
  const CommandOrder& order_;
};

}  // namespace clscope::runtime
