// Timers, which the kernel runs in real time. Their absolute deadlines are converted when they are
// set. A timerfd is also suspended while its process has the clock stopped.
#pragma once

#include "runtime/host_clock/program_clock.h"

namespace clscope::host_clock {

// `stopped_at` is the real time at which the clock stopped.
void suspend_timers(const ProcessLock& lock, std::int64_t stopped_at);
// False if none was suspended.
bool resume_timers(const ProcessLock& lock);
// For the child of a fork, since they remain its parent's.
void forget_timers();

}  // namespace clscope::host_clock
