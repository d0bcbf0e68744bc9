// One lock guards all of the driver's objects. Every API call holds it, and gives it up only while
// it compiles, simulates or waits. The host's callbacks never run under it.
#pragma once

#include <chrono>
#include <functional>

namespace clscope::runtime {

class DriverLock {
 public:
  DriverLock();
  // Runs what after_unlock() was given.
  ~DriverLock();
  DriverLock(const DriverLock&) = delete;
  DriverLock& operator=(const DriverLock&) = delete;
};

// Gives up the lock that this thread holds, for a scope.
class Unlocked {
 public:
  Unlocked();
  ~Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
};

// Calls `callback` on this thread, as soon as its DriverLock ends.
void after_unlock(std::function<void()> callback);

// Gives up the lock until announce_change() is called. It may return sooner.
void wait_for_change();
void wait_for_change(std::chrono::steady_clock::time_point deadline);
void announce_change();

// Starts a detached thread that takes none of the host's signals.
void start_thread(std::function<void()> body);

// Keeps the lock usable across fork(). `in_child` runs under it, in the new process.
void guard_against_fork(void (*in_child)());

}  // namespace clscope::runtime
