// Calls the host's event callbacks, in order, on a thread of its own. A host may then hold its own
// locks while it waits, and a callback may call the engine. The thread lives only while it has
// work.
#pragma once

#include <deque>
#include <functional>

namespace clscope::runtime {

class CallbackThread {
 public:
  // `call` runs without the lock, and is destroyed under it.
  void post(std::function<void()> call);
  // Many hosts expect a command's callbacks to have run when their wait for it ends. This waits for
  // them, but not for long, since they may need a lock that the caller holds.
  void wait_briefly() const;
  bool idle() const { return !has_thread_; }
  void after_fork() { has_thread_ = false; }

 private:
  void run();

  std::deque<std::function<void()>> calls_;
  bool has_thread_ = false;
};

}  // namespace clscope::runtime
