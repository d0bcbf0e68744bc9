// The commands that have started: hands them to the devices' machines, keeps those on one clock,
// and collects what finishes. Only the thread that drives the scheduler calls it.
#pragma once

#include <map>

#include "runtime/engine/scheduler/watchdog.h"
#include "runtime/opencl/commands/event.h"

namespace clscope::runtime {

class Jobs {
 public:
  struct Outcome {
    Ref<Event> event;
    cl_int status;
  };

  // Gives the command's final status if it has finished already.
  std::optional<cl_int> start(const Ref<Event>& event);
  bool idle() const { return jobs_.empty(); }
  // Runs until a job finishes, which need not be the end of its command.
  std::vector<Outcome> advance();

  // The process has forked while another thread was simulating, so no machine can be trusted.
  void abandon() { abandoned_ = true; }
  void after_fork() { watchdog_.after_fork(); }

 private:
  struct Job {
    Ref<Event> event;
    sim::JobId id = 0;
    std::uint64_t ready_ns = 0;
  };
  struct Ended {
    Ref<Event> event;
    sim::FinishedJob job;
  };

  void submit(const Ref<Event>& event, std::uint64_t ready_ns);
  std::vector<Ended> advance_machines();
  std::vector<Ended> run_untimed();
  // Gives no status while launches that the kernel enqueued are still to run.
  std::optional<cl_int> conclude(const Ref<Event>& event, const sim::FinishedJob& job);
  std::vector<Outcome> fail_all(const std::string& reason);

  std::vector<Job> jobs_;  // In the order in which they started.
  std::uint64_t clock_ns_ = 0;
  bool abandoned_ = false;
  Watchdog watchdog_;
};

}  // namespace clscope::runtime
