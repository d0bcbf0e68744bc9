// Takes a command from its start to its end: moves its bytes, has it checked and simulated, and
// passes what it did to the host and the recorder. Only the thread that drives the scheduler calls
// it.
#pragma once

#include "runtime/engine/checks/checker.h"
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
  CommandOrder& order() { return order_; }
  bool idle() const { return simulator_->idle(); }
  // Simulates until a job finishes, and gives the commands that this ends. There may be none,
  // because a launch's command goes on with the launches that it enqueued.
  std::vector<Outcome> advance();

  // The commands up to number `last_inherited` are the parent's. They still run in the child, whose
  // memory they belong to as well, but only the parent records them and prints their output.
  void after_fork(std::uint64_t last_inherited);
  // Forgets every command that has started, for when the process forked while another thread was
  // half-way through start() or advance().
  void abandon_commands();

 private:
  void submit(const Ref<Event>& event, std::uint64_t ready_ns);
  std::optional<Status> conclude(const Ref<Event>& event, const sim::FinishedJob& job);
  std::optional<Status> continue_with_child(const Ref<Event>& event, const sim::FinishedJob& job);

  const Settings& settings_;
  HostInterface& host_;
  Recorder& recorder_;
  Watchdog watchdog_;
  CommandOrder order_;
  Checker checker_;
  std::unique_ptr<Simulator> simulator_;
  std::uint64_t last_inherited_ = 0;
  std::map<std::string, std::uint64_t> launches_;  // How many this process has made, by kernel.
};

}  // namespace clscope::runtime
