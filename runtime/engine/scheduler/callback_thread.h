// Calls the host's event callbacks, in order, on a thread of its own. A host may then hold its own
// locks while it waits, and a callback may call the engine. The thread lives only while it has
// work.
#pragma once

#include <deque>
#include <functional>

namespace clscope::runtime {

class CallbackThread {
 public:
  // `call` runs without the lock, and is destroyed under it. It waits for the next dispatch().
  void post(std::function<void()> call) { calls_.push_back(std::move(call)); }
  // Starts the thread for the calls that were posted or, if it cannot be started, makes them on
  // this one. So the caller must be at a point where it can give up the lock.
  void dispatch();
  // Many hosts expect a command's callbacks to have run when their wait for it ends. This waits for
  // them, but not for long, since they may need a lock that the caller holds.
  void wait_briefly() const;
  bool idle() const { return !is_running_; }
  void after_fork() { is_running_ = false; }

 private:
  void make_calls();

  std::deque<std::function<void()>> calls_;
  bool is_running_ = false;
};

}  // namespace clscope::runtime
