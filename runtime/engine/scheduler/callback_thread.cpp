#include "runtime/engine/scheduler/callback_thread.h"

#include "runtime/engine/lock.h"

namespace clscope::runtime {
namespace {

constexpr std::chrono::milliseconds kMoment{50};
thread_local bool is_notifier = false;

}  // namespace

void Notifier::post(std::function<void()> call) {
  calls_.push_back(std::move(call));
  if (!has_thread_) start_thread([this] { run(); });
  has_thread_ = true;
}

void Notifier::let_catch_up() const {
  if (!has_thread_ || is_notifier) return;
  const auto deadline = std::chrono::steady_clock::now() + kMoment;
  while (has_thread_ && std::chrono::steady_clock::now() < deadline) wait_for_change(deadline);
}

void Notifier::run() {
  is_notifier = true;
  const DriverLock lock;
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
