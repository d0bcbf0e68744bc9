// Watches the launch that is being simulated, from a thread of its own. It stops the launch at the
// time limit or after Ctrl-C, and shows on a terminal that a long one is still running.
#pragma once

#include <chrono>
#include <functional>

#include "runtime/engine/commands/kernel_launch.h"
#include "runtime/engine/host_interface.h"
#include "runtime/engine/settings.h"

namespace clscope::runtime {

class Watchdog {
 public:
  // Watches a launch for a scope, which starts and ends under the lock. A null one is not watched.
  class Watch {
   public:
    Watch(Watchdog& watchdog, KernelLaunch* launch);
    ~Watch();
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;

    // Watches this launch in place of the one so far. Both this and the constructor throw
    // EngineError if the watchdog's thread cannot be started.
    void switch_to(KernelLaunch* launch);

   private:
    Watchdog& watchdog_;
  };

  Watchdog(const Settings& settings, HostInterface& host) : settings_(settings), host_(host) {}
  // Waits for its thread to end.
  ~Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

  void after_fork() { state_ = {}; }

  // If set, it is asked on the watchdog's thread whether to stop the launch as Ctrl-C does.
  std::function<bool()> wants_pause;

 private:
  struct State {
    KernelLaunch* launch = nullptr;
    std::chrono::steady_clock::time_point since;  // When it began to be watched.
    // The latest Ctrl-C. It stops every launch that was enqueued before it.
    std::filesystem::file_time_type interrupt = std::filesystem::file_time_type::min();
    bool has_thread = false;
    bool shows_progress = false;
  };

  void charge_launch();
  bool tick();
  void look_for_interrupt();
  void stop_if_interrupted() const;

  const Settings& settings_;
  HostInterface& host_;
  State state_;
};

}  // namespace clscope::runtime
