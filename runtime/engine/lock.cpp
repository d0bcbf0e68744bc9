#include "runtime/engine/lock.h"

#include <pthread.h>

#include <csignal>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace clscope::runtime {
namespace {

struct LockState {
  std::mutex mutex;
  std::condition_variable changed;
  void (*in_child)() = nullptr;
};

// Never destroyed: hosts call the driver from their own destructors at exit.
LockState& state() {
  static LockState& instance = *new LockState;
  return instance;
}

// What after_unlock() was given. A plain pointer stays usable while the thread's other variables
// are destroyed, and their destructors may call the driver.
thread_local std::vector<std::function<void()>>* deferred = nullptr;

// A loaded library's thread-local variables are allocated on first use, and glibc ends the process
// if that fails. Throwing uses some, so the first use must not be the report that memory has run
// out.
void allocate_thread_locals() {
  [[maybe_unused]] const void* volatile ours = deferred;
  [[maybe_unused]] const volatile int of_exceptions = std::uncaught_exceptions();
}

}  // namespace

EngineLock::EngineLock() {
  allocate_thread_locals();
  state().mutex.lock();
}

EngineLock::~EngineLock() {
  state().mutex.unlock();
  const std::unique_ptr<std::vector<std::function<void()>>> callbacks(deferred);
  deferred = nullptr;
  if (!callbacks) return;
  for (const auto& callback : *callbacks) callback();
}

Unlocked::Unlocked() { state().mutex.unlock(); }
Unlocked::~Unlocked() { state().mutex.lock(); }

Relocked::Relocked() { state().mutex.lock(); }
Relocked::~Relocked() { state().mutex.unlock(); }

bool lock_comes_free(std::chrono::seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!std::unique_lock(state().mutex, std::try_to_lock)) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

void after_unlock(std::function<void()> callback) {
  if (deferred == nullptr) deferred = new std::vector<std::function<void()>>;
  deferred->push_back(std::move(callback));
}

void wait_for_change() {
  std::unique_lock lock(state().mutex, std::adopt_lock);
  state().changed.wait(lock);
  lock.release();  // NOLINT(bugprone-unused-return-value): the caller's EngineLock owns it.
}

void wait_for_change(std::chrono::steady_clock::time_point deadline) {
  std::unique_lock lock(state().mutex, std::adopt_lock);
  state().changed.wait_until(lock, deadline);
  lock.release();  // NOLINT(bugprone-unused-return-value): the caller's EngineLock owns it.
}

void announce_change() { state().changed.notify_all(); }

void Wakeup::wait_until(std::chrono::steady_clock::time_point deadline) {
  std::unique_lock lock(state().mutex, std::adopt_lock);
  condition_.wait_until(lock, deadline);
  lock.release();  // NOLINT(bugprone-unused-return-value): the caller's EngineLock owns it.
}

void Wakeup::after_fork() { std::construct_at(&condition_); }

bool start_thread(std::function<void()> body) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const std::unique_ptr<sigset_t, void (*)(sigset_t*)> restore(
      &before, [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); });
  try {
    std::thread(std::move(body)).detach();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

void install_fork_handlers(void (*in_child)()) {
  state().in_child = in_child;
  pthread_atfork([] { state().mutex.lock(); }, [] { state().mutex.unlock(); },
                 [] {
                   // The inherited one counts waiting threads that the child lacks.
                   std::construct_at(&state().changed);
                   state().in_child();
                   state().mutex.unlock();
                 });
}

}  // namespace clscope::runtime
