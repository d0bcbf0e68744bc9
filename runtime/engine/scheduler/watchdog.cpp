#include "runtime/engine/scheduler/watchdog.h"

#include <fmt/core.h>

#include <thread>
#include <utility>

#include "runtime/engine/error.h"
#include "runtime/engine/lock.h"

namespace clscope::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds kTick{100};
// A program that catches Ctrl-C may only want to finish its step, so launches get this long.
constexpr std::chrono::seconds kGrace{1};
constexpr double kSecondsBeforeProgress = 2;
constexpr const char* kClearLine = "\r\033[K";

}  // namespace

Watchdog::Watch::Watch(Watchdog& watchdog, KernelLaunch* launch) : watchdog_(watchdog) {
  switch_to(launch);
}

Watchdog::Watch::~Watch() {
  watchdog_.charge_launch();
  if (std::exchange(watchdog_.state_.shows_progress, false)) watchdog_.host_.log(kClearLine);
}

void Watchdog::Watch::switch_to(KernelLaunch* launch) {
  watchdog_.charge_launch();
  if (launch == nullptr) return;
  State& state = watchdog_.state_;
  state.has_thread = state.has_thread || start_thread([&watchdog = watchdog_] {
                       do {
                         std::this_thread::sleep_for(kTick);
                       } while (watchdog.tick());
                     });
  ensure(state.has_thread, Failure::out_of_resources,
         "the process cannot start a thread, and a launch needs one to keep its time limit");
  state.launch = launch;
  state.since = std::chrono::steady_clock::now();
  watchdog_.stop_if_interrupted();
}

// Stops watching the launch, and adds the time for which it was watched to its own.
void Watchdog::charge_launch() {
  if (KernelLaunch* launch = std::exchange(state_.launch, nullptr))
    launch->real_time += std::chrono::steady_clock::now() - state_.since;
}

Watchdog::~Watchdog() {
  while (state_.has_thread) wait_for_change();
}

// False when there is nothing to watch, and the thread is to end.
bool Watchdog::tick() {
  const EngineLock lock;
  KernelLaunch* launch = state_.launch;
  if (launch == nullptr) {
    state_.has_thread = false;
    announce_change();
    return false;
  }
  look_for_interrupt();
  if (wants_pause && wants_pause()) launch->stop = launch->was_interrupted = true;
  const std::chrono::duration<double> spent =
      std::chrono::steady_clock::now() - state_.since + launch->real_time;
  const double seconds = spent.count();
  if (settings_.time_limit_s > 0 && seconds > settings_.time_limit_s) {
    launch->stop = true;
  } else if (seconds > kSecondsBeforeProgress && !settings_.quiet && host_.log_is_terminal()) {
    host_.log(fmt::format("{}clscope: simulating {}, {:.0f} s", kClearLine,
                          launch->kernel().name.substr(0, 40), seconds));
    state_.shows_progress = true;
  }
  return true;
}

// The engine installs no signal handler in another's program. The clscope command gets Ctrl-C too,
// and touches a file in the journal's folder.
void Watchdog::look_for_interrupt() {
  if (settings_.journal.empty()) return;
  std::error_code no_file;
  const auto time = fs::last_write_time(fs::path(settings_.journal) / kInterruptFile, no_file);
  // An older one came while nothing was running, and the program has gone on since.
  const auto now = fs::file_time_type::clock::now();
  if (!no_file && time + kGrace < now && now < time + 3 * kGrace) state_.interrupt = time;
  stop_if_interrupted();
}

void Watchdog::stop_if_interrupted() const {
  KernelLaunch& launch = *state_.launch;
  if (launch.enqueued < state_.interrupt) launch.stop = launch.was_interrupted = true;
}

}  // namespace clscope::runtime
