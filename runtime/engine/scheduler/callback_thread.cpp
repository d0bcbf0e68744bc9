#include "runtime/engine/scheduler/callback_thread.h"

#include "runtime/engine/lock.h"

namespace clscope::runtime {
namespace {

constexpr std::chrono::milliseconds kLongestWait{50};
thread_local bool is_callback_thread = false;

}  // namespace

void CallbackThread::post(std::function<void()> call) {
  calls_.push_back(std::move(call));
  if (!has_thread_) start_thread([this] { run(); });
  has_thread_ = true;
}

void CallbackThread::wait_briefly() const {
  if (!has_thread_ || is_callback_thread) return;
  const auto deadline = std::chrono::steady_clock::now() + kLongestWait;
  while (has_thread_ && std::chrono::steady_clock::now() < deadline) wait_for_change(deadline);
}

void CallbackThread::run() {
  is_callback_thread = true;
  const EngineLock lock;
  while (!calls_.empty()) {
    const std::function<void()> call = std::move(calls_.front());
    calls_.pop_front();
    const Unlocked unlocked;
    call();
  }
  has_thread_ = false;
  announce_change();
}

}  // namespace clscope::runtime
