// Runs launches under `clscope debug`: gives runtime/debug the builds and the runs that it asks
// for.
#pragma once

#include <sys/types.h>

#include "runtime/debug/debugger.h"
#include "runtime/engine/scheduler/event.h"
#include "runtime/engine/scheduler/watchdog.h"

namespace clscope::runtime {

class LaunchDebugger {
 public:
  using Execute = std::function<sim::ExecutionResult(const sim::Launch&)>;

  LaunchDebugger(const Settings& settings, Watchdog& watchdog)
      : settings_(settings), watchdog_(watchdog) {}

  // `execute` is called under the lock, perhaps several times, and the last gives the result. The
  // lock is given up while the launch is stopped.
  sim::ExecutionResult run(const Event& event, const Execute& execute);

 private:
  std::shared_ptr<debug::SourceProgram> build(Executable& executable) const;

  const Settings& settings_;
  Watchdog& watchdog_;
  std::unique_ptr<debug::Debugger> debugger_;
  pid_t process_ = 0;  // That it is of. The child of a fork connects anew.
};

}  // namespace clscope::runtime
