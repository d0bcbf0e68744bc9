#include "sim/exec/launch/thread_pool.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>
#include <vector>

namespace clscope::sim {
namespace {

// A process whose main thread has called pthread_exit() ends only with its last thread.
constexpr std::chrono::seconds kLongestIdle{1};

class ThreadPool {
 public:
  // Its threads are never joined, and a forked child, which has none of them, makes its own pool.
  static ThreadPool& of_this_process() {
    static std::atomic<ThreadPool*> current;
    ThreadPool* pool = current.load();
    if (pool != nullptr && pool->process_ == getpid()) return *pool;
    auto fresh = std::make_unique<ThreadPool>();
    return current.compare_exchange_strong(pool, fresh.get()) ? *fresh.release() : *pool;
  }

  void run(unsigned helpers, const std::function<void()>& work) {
    Job job{work, helpers};
    std::unique_lock lock(mutex_);
    grow(helpers);
    open_.push_back(&job);
    wanted_.notify_all();
    take_part(job, lock);
    done_.wait(lock, [&] { return job.running == 0; });
    if (job.failure) std::rethrow_exception(job.failure);
  }

 private:
  struct Job {
    const std::function<void()>& work;
    unsigned places;
    unsigned running = 0;
    std::exception_ptr failure;
  };

  void take_part(Job& job, std::unique_lock<std::mutex>& lock) {
    ++job.running;
    lock.unlock();
    std::exception_ptr failure;
    try {
      job.work();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (!job.failure) job.failure = failure;
    std::erase(open_, &job);
    if (--job.running == 0) done_.notify_all();
  }

  void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      if (!wanted_.wait_for(lock, kLongestIdle, [&] { return !open_.empty(); })) {
        --threads_;
        return;
      }
      Job& job = *open_.front();
      if (--job.places == 0) std::erase(open_, &job);
      take_part(job, lock);
    }
  }

  // The host program's signals are not ours to take. If no thread can be made, the caller works
  // alone.
  void grow(unsigned wanted) {
    if (threads_ >= wanted) return;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    try {
      for (; threads_ < wanted; ++threads_) std::thread([this] { serve(); }).detach();
    } catch (const std::exception&) {
      threads_ = wanted;
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  pid_t process_ = getpid();
  std::mutex mutex_;
  std::condition_variable wanted_;
  std::condition_variable done_;
  std::vector<Job*> open_;
  unsigned threads_ = 0;
};

}  // namespace

void run_on_threads(unsigned threads, const std::function<void()>& work) {
  if (threads <= 1) return work();
  ThreadPool::of_this_process().run(threads - 1, work);
}

}  // namespace clscope::sim
