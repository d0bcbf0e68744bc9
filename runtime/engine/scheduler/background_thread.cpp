#include "runtime/engine/scheduler/background_thread.h"

#include <utility>

namespace clscope::runtime {

bool BackgroundThread::start() {
  is_alive_ = is_alive_ || start_thread([this] {
                while (take_turn()) {
                }
              });
  return is_alive_;
}

void BackgroundThread::run_all(std::chrono::milliseconds delay) {
  if (!start()) {
    while (step_()) {
    }
    return;
  }
  const Clock::time_point when = Clock::now() + delay;
  if (run_all_from_ && *run_all_from_ <= when) return;
  run_all_from_ = when;
  wake();
}

void BackgroundThread::run_until_finished(const Ref<Event>& event) {
  if (!start()) {
    while (!event->finished() && step_()) {
    }
    return;
  }
  awaited_.push_back(event);
  wake();
}

// The thread never sleeps for longer than the idle delay, so it need not be woken for this.
void BackgroundThread::run_while_host_is_idle() {
  if (!start()) return run_all();
  has_idle_work_ = true;
}

void BackgroundThread::after_fork() {
  wakeup_.after_fork();
  is_alive_ = has_idle_work_ = false;
  run_all_from_.reset();
  awaited_.clear();
  host_calls_ = 0;
}

// Gives nothing when no request is left.
std::optional<BackgroundThread::Clock::time_point> BackgroundThread::next_step_time() {
  std::erase_if(awaited_, [](const Ref<Event>& event) { return event->finished(); });
  if (!awaited_.empty()) return Clock::now();
  if (!has_idle_work_) return run_all_from_;
  const Clock::time_point idle_from = (host_calls_ > 0 ? Clock::now() : last_call_) + kIdleDelay;
  return std::min(idle_from, run_all_from_.value_or(idle_from));
}

// Takes the lock anew for each step, so that what after_unlock() was given runs between steps.
// False when the thread is to end.
bool BackgroundThread::take_turn() {
  const EngineLock lock;
  const std::optional<Clock::time_point> when = next_step_time();
  if (!when) {
    is_alive_ = false;
    announce_change();
    return false;
  }
  if (*when > Clock::now()) {
    wakeup_.wait_until(*when);
    return true;
  }
  try {
    if (step_()) return true;
  } catch (...) {
    host_.report_background_exception();
    return true;
  }
  run_all_from_.reset();
  awaited_.clear();
  has_idle_work_ = false;
  return true;
}

}  // namespace clscope::runtime
