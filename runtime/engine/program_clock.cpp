#include "runtime/engine/program_clock.h"

#include <utility>

#include "runtime/host_clock/control.h"

namespace clscope::runtime {
namespace {

thread_local unsigned stops = 0;  // The StoppedClocks in force on this thread.

}  // namespace

const host_clock::Control* program_clock_control() {
  return clscope_host_clock != nullptr ? clscope_host_clock() : nullptr;
}

std::int64_t program_time_ns() {
  const host_clock::Control* control = program_clock_control();
  return control != nullptr ? control->now() : 0;
}

void advance_program_clock(std::int64_t time_ns) {
  const host_clock::Control* control = program_clock_control();
  if (control == nullptr) return;
  const StoppedClock stopped;
  control->advance_to(time_ns);
}

StoppedClock::StoppedClock() {
  const host_clock::Control* control = program_clock_control();
  if (control != nullptr && stops++ == 0) control->stop();
}

StoppedClock::~StoppedClock() {
  if (stops == 0) return;
  if (--stops == 0) program_clock_control()->resume();
}

RunningClock::RunningClock() : stops_(std::exchange(stops, 0)) {
  if (stops_ > 0) program_clock_control()->resume();
}

RunningClock::~RunningClock() {
  if (stops_ > 0) program_clock_control()->stop();
  stops = stops_;
}

}  // namespace clscope::runtime
