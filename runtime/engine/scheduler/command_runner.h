// Takes a command from its start to its end: moves its bytes, has it checked and simulated, and
// passes what it did to the host and the recorder. Only the thread that drives the scheduler calls
// it.
#pragma once

#include "runtime/engine/scheduler/checker.h"
#include "runtime/engine/scheduler/fork_recovery.h"
#include "runtime/engine/scheduler/simulator.h"

namespace clscope::runtime {

class Recorder;

class CommandRunner {
 public:
  struct Outcome {
    Ref<Event> event;
    Status status;
  };

  CommandRunner(const Settings& settings, HostInterface& host, const Devices& devices,
                Recorder& recorder);

  // Gives the command's final status if it needs no simulation, or cannot be started.
  std::optional<Status> start(const Ref<Event>& event);
  bool idle() const { return simulator_->idle(); }
  // Simulates until a job finishes, and gives the commands that this ends. There may be none,
  // because a launch's command goes on with the launches that it enqueued.
  std::vector<Outcome> advance();

  // `was_running`: another thread was inside start() or advance() when the process forked.
  void after_fork(bool was_running);

 private:
  void submit(const Ref<Event>& event, std::uint64_t ready_ns);
  std::optional<Status> conclude(const Ref<Event>& event, const sim::FinishedJob& job);
  std::optional<Status> continue_with_child(const Ref<Event>& event, const sim::FinishedJob& job);

  const Settings& settings_;
  HostInterface& host_;
  Recorder& recorder_;
  Watchdog watchdog_;
  Checker checker_;
  std::unique_ptr<Simulator> simulator_;
  ForkRecovery fork_recovery_;
};

}  // namespace clscope::runtime
