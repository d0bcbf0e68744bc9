// The simulator that counts cycles. Each device has a sim::Machine, and this keeps them all on one
// clock, so that jobs finish in the order of their simulated times.
#include <stdexcept>
#include <utility>

#include "runtime/engine/scheduler/queue.h"
#include "runtime/engine/scheduler/simulator.h"

namespace clscope::runtime {
namespace {

// While several machines are busy they advance in turns. A turn lasts this long, or a small share
// of the time since a job last finished, so that long jobs take few turns.
constexpr std::uint64_t kShortestTurnNs = 500;
constexpr std::uint64_t kTurnsPerDoubling = 64;

class TimedSimulator final : public Simulator {
 public:
  TimedSimulator(const Settings& settings, const Devices& devices, Watchdog& watchdog)
      : settings_(settings), devices_(devices), watchdog_(watchdog), machines_(devices.size()) {}
  ~TimedSimulator() override { destroy_machines(); }

  void submit(const Ref<Event>& event, std::uint64_t ready_ns, bool keeps_details) override {
    const Command& command = event->command;
    const std::uint32_t queue = event->queue ? event->queue->hardware_index : 0;
    const sim::TimingOptions options{settings_.mode == Mode::estimate, settings_.sampling,
                                     keeps_details};
    Job job{event, &machine_of(*event->device)};
    {
      const Watchdog::Watch watch(watchdog_, command.launch.get());
      const Simulating simulating;
      job.id = command.launch
                   ? job.machine->submit(command.launch->launch, options, ready_ns, queue)
                   : job.machine->submit(*command.transfer, ready_ns, queue);
    }
    jobs_.push_back(std::move(job));
  }

  std::vector<Finished> advance() override {
    const Watchdog::Watch watch(watchdog_, oldest_launch());
    std::vector<Finished> finished = run_until_a_job_ends(busy_machines());
    for (const auto& [event, job] : finished) {
      clock_ns_ = std::max(clock_ns_, job.end_ns);
      jobs_.erase(std::ranges::find(jobs_, event, &Job::event));
    }
    return finished;
  }

  bool idle() const override { return jobs_.empty(); }

  std::vector<Ref<Event>> drop_jobs() override {
    std::vector<Ref<Event>> events;
    for (const Job& job : std::exchange(jobs_, {})) events.push_back(job.event);
    destroy_machines();
    return events;
  }

  void abandon_state() override {
    for (std::unique_ptr<sim::Machine>& machine : machines_) std::ignore = machine.release();
  }

 private:
  struct Job {
    Ref<Event> event;
    sim::Machine* machine;
    sim::JobId id = 0;
  };

  // A machine is made when its device gets its first job.
  sim::Machine& machine_of(const Device& device) {
    std::unique_ptr<sim::Machine>& machine = machines_[device.index];
    if (!machine) {
      const bool is_first = device.first_chip == device.index;
      machine = std::make_unique<sim::Machine>(
          device.card, is_first ? nullptr : &machine_of(*devices_[device.first_chip]));
    }
    return *machine;
  }

  // Backwards, because the later chips of a board refer to the first.
  void destroy_machines() {
    for (std::size_t index = machines_.size(); index-- > 0;) machines_[index].reset();
  }

  KernelLaunch* oldest_launch() const {
    for (const Job& job : jobs_) {
      if (job.event->command.launch) return job.event->command.launch.get();
    }
    return nullptr;
  }

  std::vector<sim::Machine*> busy_machines() const {
    std::vector<sim::Machine*> busy;
    for (const Job& job : jobs_) {
      if (std::ranges::count(busy, job.machine) == 0) busy.push_back(job.machine);
    }
    return busy;
  }

  const Ref<Event>& event_of(const sim::Machine* machine, sim::JobId id) const {
    return std::ranges::find_if(
               jobs_, [&](const Job& job) { return job.machine == machine && job.id == id; })
        ->event;
  }

  // It runs without the lock, so it leaves `jobs_` as it is: a fork must find that whole.
  std::vector<Finished> run_until_a_job_ends(const std::vector<sim::Machine*>& busy) const {
    const Simulating simulating;
    std::vector<Finished> finished;
    for (std::uint64_t waited_ns = 0; finished.empty();) {
      waited_ns += std::max(kShortestTurnNs, waited_ns / kTurnsPerDoubling);
      const std::uint64_t until_ns =
          busy.size() == 1 ? sim::Machine::kForever : clock_ns_ + waited_ns;
      for (sim::Machine* machine : busy) {
        if (machine->idle()) throw std::logic_error("the simulator lost a job");
        if (auto job = machine->advance(until_ns))
          finished.emplace_back(event_of(machine, job->id), std::move(*job));
      }
    }
    return finished;
  }

  const Settings& settings_;
  const Devices& devices_;
  Watchdog& watchdog_;
  std::vector<std::unique_ptr<sim::Machine>> machines_;  // By the device's index.
  std::vector<Job> jobs_;                                // In the order of submission.
  std::uint64_t clock_ns_ = 0;                           // When the latest job finished.
};

}  // namespace

std::unique_ptr<Simulator> make_timed_simulator(const Settings& settings, const Devices& devices,
                                                Watchdog& watchdog) {
  return std::make_unique<TimedSimulator>(settings, devices, watchdog);
}

}  // namespace clscope::runtime
