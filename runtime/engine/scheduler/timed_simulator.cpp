// The simulator that counts cycles. Each device has a sim::Machine, and this keeps them all on one
// clock, so that jobs finish in the order of their simulated times.
#include <map>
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
      : settings_(settings),
        devices_(devices),
        watchdog_(watchdog),
        machines_(devices.size()),
        jobs_(devices.size()) {}
  ~TimedSimulator() override { destroy_machines(); }

  void submit(const Ref<Event>& event, std::uint64_t ready_ns, bool keeps_details) override {
    const Command& command = event->command;
    const std::uint32_t queue = event->queue ? event->queue->hardware_index : 0;
    const sim::TimingOptions options{settings_.mode == Mode::estimate, settings_.sampling,
                                     keeps_details};
    sim::Machine& machine = machine_of(*event->device);
    sim::JobId id = 0;
    {
      const Watchdog::Watch watch(watchdog_, command.launch.get());
      const Simulating simulating;
      id = command.launch ? machine.submit(command.launch->launch, options, ready_ns, queue)
                          : machine.submit(*command.transfer, ready_ns, queue);
    }
    jobs_[event->device->index][id] = {event, ++submitted_};
  }

  std::vector<Finished> advance() override {
    std::vector<Finished> finished = run_until_a_job_ends(busy_devices());
    for (const auto& [event, job] : finished) {
      clock_ns_ = std::max(clock_ns_, job.end_ns);
      jobs_[event->device->index].erase(job.id);
    }
    return finished;
  }

  bool idle() const override {
    return std::ranges::all_of(jobs_, [](const Jobs& jobs) { return jobs.empty(); });
  }

  std::vector<Ref<Event>> drop_jobs() override {
    destroy_machines();
    std::vector<Ref<Event>> events;
    for (Jobs& jobs : jobs_) {
      for (const auto& [id, job] : std::exchange(jobs, {})) events.push_back(job.event);
    }
    return events;
  }

  void abandon_state() override {
    for (std::unique_ptr<sim::Machine>& machine : machines_) std::ignore = machine.release();
  }

 private:
  struct Job {
    Ref<Event> event;
    std::uint64_t order = 0;  // Of submission, among the jobs of all devices.
  };
  using Jobs = std::map<sim::JobId, Job>;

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

  // Their indices, starting with the device that has the oldest job.
  std::vector<std::size_t> busy_devices() const {
    std::vector<std::size_t> busy;
    for (std::size_t device = 0; device < jobs_.size(); ++device) {
      if (!jobs_[device].empty()) busy.push_back(device);
    }
    std::ranges::sort(busy, {},
                      [&](std::size_t device) { return jobs_[device].begin()->second.order; });
    return busy;
  }

  // It runs without the lock, so it leaves `jobs_` as it is: a fork must find that whole.
  std::vector<Finished> run_until_a_job_ends(const std::vector<std::size_t>& busy) const {
    Watchdog::Watch watch(watchdog_, nullptr);
    const KernelLaunch* watched = nullptr;
    const Simulating simulating;
    std::vector<Finished> finished;
    for (std::uint64_t waited_ns = 0; finished.empty();) {
      waited_ns += std::max(kShortestTurnNs, waited_ns / kTurnsPerDoubling);
      const std::uint64_t until_ns =
          busy.size() == 1 ? sim::Machine::kForever : clock_ns_ + waited_ns;
      for (const std::size_t device : busy) {
        const auto watch_job = [&](sim::JobId id) {
          KernelLaunch* launch = jobs_[device].at(id).event->command.launch.get();
          if (std::exchange(watched, launch) == launch) return;
          const Relocked locked;
          watch.switch_to(launch);
        };
        sim::Machine& machine = *machines_[device];
        if (machine.idle()) throw std::logic_error("the simulator lost a job");
        if (auto job = machine.advance(until_ns, std::ref(watch_job)))
          finished.emplace_back(jobs_[device].at(job->id).event, std::move(*job));
      }
    }
    return finished;
  }

  const Settings& settings_;
  const Devices& devices_;
  Watchdog& watchdog_;
  std::vector<std::unique_ptr<sim::Machine>> machines_;  // By the device's index.
  std::vector<Jobs> jobs_;                               // Likewise.
  std::uint64_t submitted_ = 0;
  std::uint64_t clock_ns_ = 0;  // When the latest job finished.
};

}  // namespace

std::unique_ptr<Simulator> make_timed_simulator(const Settings& settings, const Devices& devices,
                                                Watchdog& watchdog) {
  return std::make_unique<TimedSimulator>(settings, devices, watchdog);
}

}  // namespace clscope::runtime
