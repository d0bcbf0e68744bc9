// The clocks as this process sees them: the one that the run shares, and its own CPU times.
#pragma once

#include "runtime/host_clock/shared_clock.h"

namespace clscope::host_clock {

// Null if the option is off. Every function of the library then does what libc's does.
SharedClock* shared_clock();

// The program's CLOCK_MONOTONIC. The option must be on.
std::int64_t now();
// Nothing for a clock that keeps real time.
std::optional<std::int64_t> time_on(clockid_t clock);

// If so, this thread is in the driver, or in a signal handler that has interrupted the driver.
bool is_stopped_by_this_thread();

// Keeps this process's threads from stopping or resuming the clock, for a scope.
class ProcessLock {
 public:
  ProcessLock();
  ~ProcessLock();
  ProcessLock(const ProcessLock&) = delete;
  ProcessLock& operator=(const ProcessLock&) = delete;

  bool is_stopped_by_this_process() const;
};

}  // namespace clscope::host_clock
