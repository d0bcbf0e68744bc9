// Runs commands when no thread of the host is waiting for them in the engine. The thread lives only
// while it has a reason to run some. Where it cannot be started, each request is carried out at
// once on the caller's thread.
#pragma once

#include <optional>
#include <vector>

#include "runtime/engine/host_interface.h"
#include "runtime/engine/lock.h"
#include "runtime/engine/scheduler/event.h"

namespace clscope::runtime {

class BackgroundThread {
 public:
  using Clock = std::chrono::steady_clock;
  // How long the host is given to enqueue more, before work starts that it has not waited for.
  static constexpr std::chrono::milliseconds kIdleDelay{200};

  // A call after which the host may well enqueue more. The host is not idle during it.
  class HostCall {
   public:
    explicit HostCall(BackgroundThread& thread) : thread_(thread) { ++thread_.host_calls_; }
    ~HostCall() {
      --thread_.host_calls_;
      thread_.last_call_ = Clock::now();
    }
    HostCall(const HostCall&) = delete;
    HostCall& operator=(const HostCall&) = delete;

   private:
    BackgroundThread& thread_;
  };

  // `step` runs some commands, and gives false if none can run.
  BackgroundThread(HostInterface& host, std::function<bool()> step)
      : host_(host), step_(std::move(step)) {}

  // False if there is no thread, and none can be started.
  [[nodiscard]] bool start();
  bool is_alive() const { return is_alive_; }

  // Each request also ends when no command can run.
  void run_all(std::chrono::milliseconds delay = {});  // Starts no later than after `delay`.
  void run_until_finished(const Ref<Event>& event);
  void run_while_host_is_idle();
  void cancel_idle_work() { has_idle_work_ = false; }

  // Has a thread that waits for a later time look at its requests again.
  void wake() { wakeup_.notify(); }
  void after_fork();

 private:
  std::optional<Clock::time_point> next_step_time();
  bool take_turn();

  HostInterface& host_;
  std::function<bool()> step_;
  Wakeup wakeup_;
  bool is_alive_ = false;

  std::optional<Clock::time_point> run_all_from_;
  std::vector<Ref<Event>> awaited_;
  bool has_idle_work_ = false;

  unsigned host_calls_ = 0;  // Those in progress.
  Clock::time_point last_call_;
};

}  // namespace clscope::runtime
