// The driver's hold on the program's own clock, under --host-clock simulated. Without the preloaded
// library (runtime/host_clock) nothing here has any effect, and the time is 0.
#pragma once

#include <cstdint>

namespace clscope::host_clock {
struct Control;
}

namespace clscope::runtime {

// Null unless the program's clock is simulated.
const host_clock::Control* program_clock_control();

std::int64_t program_time_ns();
// The program has waited for something that ended at this time, which may have passed.
void advance_program_clock(std::int64_t time_ns);

// The program's clock stands still for this scope, in which the driver works.
class StoppedClock {
 public:
  StoppedClock();
  ~StoppedClock();
  StoppedClock(const StoppedClock&) = delete;
  StoppedClock& operator=(const StoppedClock&) = delete;
};

// Undoes this thread's StoppedClocks, for a scope that runs the program's code or waits for it. The
// program may be asleep, and would never wake while its clock stands still.
class RunningClock {
 public:
  RunningClock();
  ~RunningClock();
  RunningClock(const RunningClock&) = delete;
  RunningClock& operator=(const RunningClock&) = delete;

 private:
  unsigned stops_;
};

}  // namespace clscope::runtime
