// Watches the launch that is being simulated: shows that a long one is alive, on a terminal, and
// stops it at the time limit or after Ctrl-C.
#pragma once

#include <chrono>

#include "runtime/engine/commands/command.h"

namespace clscope::runtime {

class Watchdog {
 public:
  // Made and destroyed under the driver's lock. A null launch is not watched.
  class Watch {
   public:
    Watch(Watchdog& watchdog, KernelLaunch* launch);
    ~Watch();
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;

   private:
    Watchdog& watchdog_;
  };

  void after_fork() { *this = {}; }

 private:
  bool look();
  void stop_if_interrupted();

  KernelLaunch* launch_ = nullptr;
  std::chrono::steady_clock::time_point since_;
  std::filesystem::file_time_type interrupted_ = std::filesystem::file_time_type::min();
  bool has_thread_ = false;
  bool has_drawn_ = false;
};

}  // namespace clscope::runtime
