#include "sim/timing/machine.h"

#include <list>

#include "sim/timing/hardware_queues.h"
#include "sim/timing/launch_job.h"
#include "sim/timing/memory/dma.h"

namespace clscope::sim {
namespace {

using namespace timing;

struct Job {
  // A job is `timed` once its end is known, which may lie far ahead of the chip's clock.
  enum class Phase : std::uint8_t { waiting, on_chip, timed };
  Phase phase = Phase::waiting;
  FinishedJob result;
  std::uint64_t ready_ns = 0;
  std::uint32_t queue = 0;            // A launch's hardware queue, or a transfer's OpenCL queue.
  std::unique_ptr<LaunchJob> launch;  // Null for a transfer.
  Transfer transfer;
};

}  // namespace

struct Machine::State {
  State(const arch::Device& card, const State* partner)
      : device(card),
        chip(device),
        copy_engines(device, chip.memory(), partner != nullptr ? &partner->copy_engines : nullptr),
        queues(device),
        kernels(device),
        estimates(device) {}

  // Rounded up to a whole clock.
  Tick ticks_of(std::uint64_t ns) const {
    if (ns == kForever) return UINT64_MAX;
    return (ns / 1000 * device.clock_mhz + (ns % 1000 * device.clock_mhz + 999) / 1000) * kClock;
  }
  std::uint64_t ns_of(std::uint64_t cycles) const {
    return std::llround(1e3 * cycles / device.clock_mhz);
  }

  Job& add_job(std::uint64_t ready_ns, std::uint32_t queue) {
    return jobs.emplace_back(
        Job{.result = {.id = ++last_id}, .ready_ns = ready_ns, .queue = queue});
  }

  // When a job that is not on the chip starts or ends.
  std::uint64_t next_change_of(const Job& job) const {
    if (job.phase == Job::Phase::timed) return job.result.end_ns;
    if (!job.launch) return job.ready_ns;
    return std::max({job.ready_ns, queues.free_ns(job.queue).value_or(kForever), simulated_ns});
  }

  bool is_alone(const Job& job) const {
    return std::ranges::none_of(
        jobs, [&](const Job& other) { return other.launch && other.queue != job.queue; });
  }

  bool another_queue_waits(const Job& job) const {
    return std::ranges::any_of(jobs, [&](const Job& other) {
      return other.launch && other.phase == Job::Phase::waiting && other.queue != job.queue;
    });
  }

  void set_end_of_launch(Job& job) const {
    job.phase = Job::Phase::timed;
    job.result.end_ns = job.result.start_ns + ns_of(job.launch->cycles());
  }

  void start_transfer(Job& job) {
    const TransferTimes times = copy_engines.carry_out(job.transfer, job.ready_ns, job.queue);
    estimates.note_transfer(job.transfer);
    job.phase = Job::Phase::timed;
    job.result.start_ns = times.start_ns;
    job.result.end_ns = times.end_ns;
    job.result.dma_engine = times.dma_engine;
  }

  void start_launch(Job& job, std::uint64_t start_ns) {
    queues.start_launch(job.queue);
    job.phase = Job::Phase::on_chip;
    job.result.start_ns = start_ns;
    if (!job.launch->start(ticks_of(start_ns), is_alone(job))) set_end_of_launch(job);
  }

  void take_off_chip(const ActiveLaunch& ended) {
    Job& job = *std::ranges::find_if(
        jobs, [&](const Job& each) { return each.launch && each.launch->is(ended); });
    job.launch->leave_chip();
    set_end_of_launch(job);
    simulated_ns =
        std::max(simulated_ns, job.result.start_ns + ns_of(job.launch->simulated_cycles()));
    for (Job& other : jobs) {
      if (&other == &job || !other.launch || !other.launch->has_untimed_part() ||
          other.result.end_ns <= job.result.start_ns)
        continue;
      other.launch->give_way_to(*job.launch);
      set_end_of_launch(other);
    }
  }

  FinishedJob finish(std::list<Job>::iterator job) {
    if (job->launch) {
      queues.end_launch(job->queue, job->result.end_ns);
      job->launch->take_results(is_alone(*job), job->result.execution, job->result.timing);
    }
    FinishedJob result = std::move(job->result);
    jobs.erase(job);
    return result;
  }

  // The chip is simulated up to the next start or end of a job that is not on it, and that then
  // happens. A launch that leaves the chip on the way can change what is next.
  std::optional<FinishedJob> advance(std::uint64_t until_ns) {
    while (!jobs.empty()) {
      auto next = jobs.end();
      std::uint64_t next_ns = kForever;
      const Job* on_chip = nullptr;
      for (auto job = jobs.begin(); job != jobs.end(); ++job) {
        if (job->phase == Job::Phase::on_chip) {
          on_chip = &*job;
        } else if (const std::uint64_t ns = next_change_of(*job); ns < next_ns) {
          next = job;
          next_ns = ns;
        }
      }
      if (on_chip != nullptr) {
        const std::uint64_t horizon_ns = std::min(next_ns, until_ns);
        if (const ActiveLaunch* ended =
                chip.advance(ticks_of(horizon_ns), another_queue_waits(*on_chip))) {
          take_off_chip(*ended);
          continue;
        }
        simulated_ns = std::max(simulated_ns, horizon_ns);
      }
      if (next == jobs.end() || next_ns > until_ns) break;
      if (next->phase == Job::Phase::timed) return finish(next);
      next->launch ? start_launch(*next, next_ns) : start_transfer(*next);
    }
    return std::nullopt;
  }

  void drop_launches() {
    chip.drop_launches();
    queues.drop_launches();
    std::erase_if(jobs, [](const Job& job) { return job.launch != nullptr; });
  }

  arch::Device device;
  std::list<Job> jobs;  // They outlive the chip, whose groups belong to their executions.
  Chip chip;
  CopyEngines copy_engines;
  HardwareQueues queues;
  KernelCache kernels;
  EstimateCache estimates;
  std::uint64_t simulated_ns = 0;  // How far the chip has been simulated. No launch starts earlier.
  JobId last_id = 0;
};

Machine::Machine(const arch::Device& device, Machine* link_partner)
    : state_(std::make_unique<State>(
          device, link_partner != nullptr ? link_partner->state_.get() : nullptr)) {}

Machine::~Machine() = default;

JobId Machine::submit(const Launch& launch, const TimingOptions& options, std::uint64_t ready_ns,
                      std::uint32_t queue) {
  State& state = *state_;
  auto launch_job = std::make_unique<LaunchJob>(state.device, state.chip, state.estimates,
                                                state.kernels.kernel_of(launch), launch, options);
  Job& job = state.add_job(ready_ns, state.queues.queue_for(queue));
  job.launch = std::move(launch_job);
  return job.result.id;
}

JobId Machine::submit(const Transfer& transfer, std::uint64_t ready_ns, std::uint32_t queue) {
  Job& job = state_->add_job(ready_ns, queue);
  job.transfer = transfer;
  return job.result.id;
}

std::optional<FinishedJob> Machine::advance(std::uint64_t until_ns) {
  try {
    return state_->advance(until_ns);
  } catch (...) {
    state_->drop_launches();
    throw;
  }
}

bool Machine::idle() const { return state_->jobs.empty(); }

}  // namespace clscope::sim
