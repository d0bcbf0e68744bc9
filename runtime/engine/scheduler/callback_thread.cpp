#include "runtime/engine/scheduler/callback_thread.h"

#include "runtime/engine/lock.h"
#include "runtime/engine/program_clock.h"

namespace clscope::runtime {
namespace {

constexpr std::chrono::milliseconds kLongestWait{50};
thread_local bool is_in_callback = false;

}  // namespace

void CallbackThread::dispatch() {
  if (is_running_ || calls_.empty()) return;
  is_running_ = true;
  const bool has_thread = start_thread([this] {
    const EngineLock lock;
    make_calls();
  });
  if (!has_thread) make_calls();
}

void CallbackThread::wait_briefly() const {
  if (!is_running_ || is_in_callback) return;
  const RunningClock running;
  const auto deadline = std::chrono::steady_clock::now() + kLongestWait;
  while (is_running_ && std::chrono::steady_clock::now() < deadline) wait_for_change(deadline);
}

void CallbackThread::make_calls() {
  is_in_callback = true;
  while (!calls_.empty()) {
    const std::function<void()> call = std::move(calls_.front());
    calls_.pop_front();
    const Unlocked unlocked;
    const RunningClock running;
    call();
  }
  is_in_callback = is_running_ = false;
  announce_change();
}

}  // namespace clscope::runtime
