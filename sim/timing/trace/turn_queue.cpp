#include "sim/timing/trace/turn_queue.h"

#include <thread>

#include "sim/exec/launch/thread_pool.h"
#include "sim/timing/trace/launch_traces.h"

namespace clscope::sim::timing {
namespace {

using Turn = GroupTrace::Turn;

// Tracing so much takes about as long as it does to wake a thread and to see it off again.
constexpr std::size_t kWordsAlone = 4096;
// A turn is usually over sooner than a sleep would be.
constexpr unsigned kYieldsBeforeSleep = 64;

}  // namespace

void TurnQueue::add(GroupTrace& group, std::size_t batch) {
  std::unique_lock lock(mutex_);
  group.turn.store(Turn::queued, std::memory_order_relaxed);
  queue_.push_back(group);
  if (sleepers_ == 0 || queue_.size() < batch) return;
  sleepers_ = 0;
  lock.unlock();
  has_work_.notify_all();
}

void TurnQueue::take_turn(GroupTrace& group, unsigned thread, std::unique_lock<std::mutex>& lock) {
  queue_.erase(queue_.iterator_to(group));
  group.turn.store(Turn::running, std::memory_order_relaxed);
  lock.unlock();
  try {
    group.launch->take_turn(group, thread);
  } catch (...) {
    group.failure = std::current_exception();
  }
  lock.lock();
  group.turn.store(Turn::done, std::memory_order_release);
}

void TurnQueue::wait_for(const GroupTrace& group, std::unique_lock<std::mutex>& lock) {
  const auto is_done = [&] { return group.turn.load(std::memory_order_acquire) != Turn::running; };
  lock.unlock();
  for (unsigned yields = 0; yields < kYieldsBeforeSleep && !is_done(); ++yields)
    std::this_thread::yield();
  lock.lock();
  turn_is_done_.wait(lock, is_done);
}

void TurnQueue::complete(GroupTrace& group) {
  if (group.turn.load(std::memory_order_acquire) == Turn::done) return;
  std::unique_lock lock(mutex_);
  if (group.turn == Turn::queued) take_turn(group, 0, lock);
  while (group.turn == Turn::running && !queue_.empty()) take_turn(queue_.front(), 0, lock);
  if (group.turn == Turn::running) wait_for(group, lock);
  if (is_open_ || queue_.empty() || words_alone_ >= kWordsAlone) return;
  for (const GroupTrace::Output& output : group.outputs) words_alone_ += output.trace.size();
  if (words_alone_ < kWordsAlone) return;
  threads_ = std::min(group.launch->host_threads(), kMostThreads);
  wants_helpers_ = threads_ > 1;
}

void TurnQueue::cancel(GroupTrace& group) {
  if (group.turn == Turn::none) return;
  std::unique_lock lock(mutex_);
  if (group.turn == Turn::queued) queue_.erase(queue_.iterator_to(group));
  if (group.turn == Turn::running) wait_for(group, lock);
  group.turn = Turn::none;
}

void TurnQueue::begin_alone() {
  words_alone_ = 0;
  wants_helpers_ = false;
}

void TurnQueue::help(unsigned thread) {
  std::unique_lock lock(mutex_);
  while (is_open_) {
    if (queue_.empty()) {
      ++sleepers_;
      has_work_.wait(lock);
    } else {
      take_turn(queue_.front(), thread, lock);
      turn_is_done_.notify_one();
    }
  }
}

void TurnQueue::with_helpers(const std::function<void()>& work) {
  const auto close = [&] {
    const std::scoped_lock lock(mutex_);
    is_open_ = false;
    sleepers_ = 0;
    has_work_.notify_all();
  };
  const std::thread::id own = std::this_thread::get_id();
  std::atomic<unsigned> helpers = 0;
  is_open_ = true;
  wants_helpers_ = false;
  run_on_threads(threads_, [&] {
    if (std::this_thread::get_id() != own) return help(++helpers);
    try {
      work();
    } catch (...) {
      close();
      throw;
    }
    close();
  });
}

}  // namespace clscope::sim::timing
