#include "runtime/engine/scheduler/watchdog.h"

#include <unistd.h>

#include <cstdio>
#include <thread>

#include "runtime/engine/lock.h"
#include "runtime/opencl/platform/platform.h"

namespace clscope::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds kTick{100};
// A program that catches Ctrl-C may only want to finish its step.
constexpr std::chrono::seconds kGrace{1};
constexpr double kQuietSeconds = 2;
constexpr const char* kClearLine = "\r\033[K";

}  // namespace

Watchdog::Watch::Watch(Watchdog& watchdog, KernelLaunch* launch) : watchdog_(watchdog) {
  if (launch == nullptr) return;
  if (!watchdog.has_thread_) {
    start_thread([&watchdog] {
      do {
        std::this_thread::sleep_for(kTick);
      } while (watchdog.look());
    });
  }
  watchdog.has_thread_ = true;
  watchdog.launch_ = launch;
  watchdog.since_ = std::chrono::steady_clock::now();
  watchdog.stop_if_interrupted();
}

Watchdog::Watch::~Watch() {
  if (KernelLaunch* launch = std::exchange(watchdog_.launch_, nullptr)) {
    launch->real_time += std::chrono::steady_clock::now() - watchdog_.since_;
  }
  if (std::exchange(watchdog_.has_drawn_, false)) std::fputs(kClearLine, stderr);
}

void Watchdog::stop_if_interrupted() {
  if (launch_->enqueued < interrupted_) launch_->stop = launch_->was_interrupted = true;
}

bool Watchdog::look() {
  const DriverLock lock;
  has_thread_ = launch_ != nullptr;
  if (launch_ == nullptr) return false;
  const Settings& settings = platform().settings;
  if (std::error_code none; !settings.journal.empty()) {
    const auto time = fs::last_write_time(fs::path(settings.journal) / kInterruptFile, none);
    // An older one came while nothing was running, and the program has gone on since.
    const auto now = fs::file_time_type::clock::now();
    if (!none && time + kGrace < now && now < time + 3 * kGrace) interrupted_ = time;
    stop_if_interrupted();
  }
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - since_ + launch_->real_time)
          .count();
  if (settings.time_limit_s > 0 && seconds > settings.time_limit_s) {
    launch_->stop = true;
  } else if (seconds > kQuietSeconds && !settings.quiet && isatty(STDERR_FILENO) != 0) {
    std::fprintf(stderr, "%sclscope: simulating %.40s, %.0f s", kClearLine,
                 launch_->kernel().name.c_str(), seconds);
    has_drawn_ = true;
  }
  return true;
}

}  // namespace clscope::runtime
