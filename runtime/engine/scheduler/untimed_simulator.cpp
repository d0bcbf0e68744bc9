// Fast mode's simulator. It runs launches one after another and counts no cycles; a launch lasts as
// long as the host takes to compute it. Transfers never reach it.
#include <deque>
#include <utility>

#include "runtime/engine/scheduler/launch_debugger.h"
#include "runtime/engine/scheduler/simulator.h"

namespace clscope::runtime {
namespace {

class UntimedSimulator final : public Simulator {
 public:
  UntimedSimulator(const Settings& settings, Watchdog& watchdog)
      : watchdog_(watchdog), debugger_(settings, watchdog) {}

  void submit(const Ref<Event>& event, std::uint64_t ready_ns, bool /*keeps_details*/) override {
    jobs_.push_back({event, ready_ns});
  }

  std::vector<Finished> advance() override {
    std::vector<Finished> finished(1);
    auto& [event, job] = finished.front();
    event = jobs_.front().event;
    job.start_ns = jobs_.front().ready_ns;
    KernelLaunch& work = *event->command.launch;
    job.execution = debugger_.run(*event, [&](const sim::Launch& launch) {
      const Watchdog::Watch watch(watchdog_, &work);
      const Simulating simulating;
      sim::ExecutionResult result;
      job.end_ns = job.start_ns + real_time_ns([&] { result = execute(launch, work); });
      return result;
    });
    // Only now, so that drop_jobs() gives it after an exception or a fork.
    jobs_.pop_front();
    return finished;
  }

  bool idle() const override { return jobs_.empty(); }

  std::vector<Ref<Event>> drop_jobs() override {
    std::vector<Ref<Event>> events;
    for (const Job& job : std::exchange(jobs_, {})) events.push_back(job.event);
    return events;
  }

 private:
  struct Job {
    Ref<Event> event;
    std::uint64_t ready_ns;
  };

  static sim::ExecutionResult execute(const sim::Launch& launch, const KernelLaunch& work) {
    sim::Execution execution(launch);
    execution.run({.resident_groups = work.occupancy.resident_groups});
    return execution.finish();
  }

  Watchdog& watchdog_;
  LaunchDebugger debugger_;
  std::deque<Job> jobs_;
};

}  // namespace

std::unique_ptr<Simulator> make_untimed_simulator(const Settings& settings, Watchdog& watchdog) {
  return std::make_unique<UntimedSimulator>(settings, watchdog);
}

}  // namespace clscope::runtime
