#include "runtime/notifier.h"

#include "runtime/lock.h"

namespace clscope::runtime {
namespace {

constexpr std::chrono::milliseconds kMoment{50};
thread_local bool is_notifier = false;

}  // namespace

void Notifier::post(const Ref<Event>& event, const Event::Callback& callback) {
  calls_.push_back({event, callback});
  if (event->status < 0) calls_.back().callback.status = event->status;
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
    const Call call = std::move(calls_.front());
    calls_.pop_front();
    const Unlocked unlocked;
    call.callback.function(call.event->handle(), call.callback.status, call.callback.data);
  }
  has_thread_ = false;
  announce_change();
}

}  // namespace clscope::runtime
