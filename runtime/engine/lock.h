// One lock guards every engine and every OpenCL object of the process. A caller holds it throughout
// a call, and gives it up only to compile, to copy bytes, to simulate or to wait. The host's
// callbacks never run under it.
//
// It is not a member of an engine for two reasons. An OpenCL call needs it before it can tell what
// a handle refers to. And fork() needs every engine at rest, through handlers that belong to the
// process and cannot be removed.
#pragma once

#include <chrono>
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

// Calls `callback` on this thread, as soon as its EngineLock ends.
void after_unlock(std::function<void()> callback);

// The lock's condition variable. A wait gives up the lock until announce_change() is called, and
// may return sooner.
void wait_for_change();
void wait_for_change(std::chrono::steady_clock::time_point deadline);
void announce_change();

// Starts a detached thread with all signals blocked, so that the host's handlers never run on it.
void start_thread(std::function<void()> body);

// Makes fork() take the lock, so that both processes can use it afterwards. `in_child` runs under
// it in the new process. Call this once.
void install_fork_handlers(void (*in_child)());

}  // namespace clscope::runtime
