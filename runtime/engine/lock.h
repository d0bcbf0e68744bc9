// One lock guards every engine and every OpenCL object of the process. A caller holds it throughout
// a call, and gives it up only to compile, to copy bytes, to simulate or to wait. The host's
// callbacks never run under it.
//
// It is not a member of an engine for two reasons. An OpenCL call needs it before it can tell what
// a handle refers to. And fork() needs every engine at rest, through handlers that belong to the
// process and cannot be removed.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>

namespace clscope::runtime {

class EngineLock {
 public:
  EngineLock();
  // Releases the lock, and then runs what after_unlock() was given.
  ~EngineLock();
  EngineLock(const EngineLock&) = delete;
  EngineLock& operator=(const EngineLock&) = delete;
};

// Gives up the lock that this thread holds, for a scope.
class Unlocked {
 public:
  Unlocked();
  ~Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
};

// Takes the lock back for a scope inside an Unlocked one.
class Relocked {
 public:
  Relocked();
  ~Relocked();
  Relocked(const Relocked&) = delete;
  Relocked& operator=(const Relocked&) = delete;
};

// Whether the lock is free within this time. It never is for a signal handler that has interrupted
// its holder.
bool lock_comes_free(std::chrono::seconds patience);

// Calls `callback` on this thread, as soon as its EngineLock ends.
void after_unlock(std::function<void()> callback);

// The lock's condition variable. A wait gives up the lock until announce_change() is called, and
// may return sooner.
void wait_for_change();
void wait_for_change(std::chrono::steady_clock::time_point deadline);
void announce_change();

// The same for a thread that should sleep through other changes.
class Wakeup {
 public:
  void wait_until(std::chrono::steady_clock::time_point deadline);
  void notify() { condition_.notify_all(); }
  // Forgets the waiting threads, which the child of a fork lacks.
  void after_fork();

 private:
  std::condition_variable condition_;
};

// Starts a detached thread with all signals blocked, so that the host's handlers never run on it.
// False if the process is at its limit of threads or of memory.
[[nodiscard]] bool start_thread(std::function<void()> body);

// Makes fork() take the lock, so that both processes can use it afterwards. `in_child` runs under
// it in the new process. Call this once.
void install_fork_handlers(void (*in_child)());

}  // namespace clscope::runtime
