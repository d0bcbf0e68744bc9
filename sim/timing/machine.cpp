#include "sim/timing/machine.h"

#include <map>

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
        estimates(device),
        repeats(device, chip.memory().caches) {}

  // Rounded up to a whole clock.
  Tick ticks_of(std::uint64_t ns) const {
    if (ns == kForever) return UINT64_MAX;
    return (ns / 1000 * device.running_mhz() + (ns % 1000 * device.running_mhz() + 999) / 1000) *
           kClock;
  }
  std::uint64_t ns_of(std::uint64_t cycles) const {
    return std::llround(1e3 * cycles / device.running_mhz());
  }

  Job& add_job(std::uint64_t ready_ns, std::uint32_t queue) {
    ++last_id;
    return jobs[last_id] = {.result = {.id = last_id}, .ready_ns = ready_ns, .queue = queue};
  }

  // The next start or end of a job that is not on the chip.
  std::optional<JobChange> next_change() {
    std::optional<JobChange> next = queues.next_start(simulated_ns);
    const auto consider = [&](JobChange change) { next = std::min(change, next.value_or(change)); };
    if (!transfers.empty()) consider(*transfers.begin());
    for (const Job* job : started_launches) {
      if (job->phase == Job::Phase::timed) consider({job->result.end_ns, job->result.id});
    }
    return next;
  }

  void set_end_of_launch(Job& job) const {
    job.phase = Job::Phase::timed;
    job.result.end_ns = job.result.start_ns + ns_of(job.launch->cycles());
  }

  void start_transfer(Job& job) {
    const TransferTimes times = copy_engines.carry_out(job.transfer, job.ready_ns, job.queue);
    estimates.note_transfer(job.transfer);
    repeats.note_transfer(job.transfer);
    job.phase = Job::Phase::timed;
    job.result.start_ns = times.start_ns;
    job.result.end_ns = times.end_ns;
    job.result.dma_engine = times.dma_engine;
    transfers.erase({job.ready_ns, job.result.id});
    transfers.insert({times.end_ns, job.result.id});
  }

  void start_launch(Job& job, std::uint64_t start_ns, const Focus& focus) {
    if (focus) focus(job.result.id);
    for (Job* other : started_launches) other->launch->note_overlap();
    const bool was_queued = queues.has_just_ended_launch(job.queue, start_ns);
    queues.start_launch(job.queue);
    started_launches.push_back(&job);
    job.phase = Job::Phase::on_chip;
    job.result.start_ns = start_ns;
    if (!job.launch->start(ticks_of(start_ns), queues.is_alone(job.queue), was_queued))
      set_end_of_launch(job);
  }

  void take_off_chip(const ActiveLaunch& ended, const Focus& focus) {
    Job& job = **std::ranges::find_if(started_launches,
                                      [&](const Job* each) { return each->launch->is(ended); });
    if (focus) focus(job.result.id);
    job.launch->leave_chip();
    set_end_of_launch(job);
    simulated_ns =
        std::max(simulated_ns, job.result.start_ns + ns_of(job.launch->simulated_cycles()));
    for (Job* other : started_launches) {
      if (other == &job || !other->launch->has_untimed_part() ||
          other->result.end_ns <= job.result.start_ns)
        continue;
      other->launch->give_way_to(*job.launch);
      set_end_of_launch(*other);
    }
  }

  FinishedJob finish(Job& job) {
    if (job.launch) {
      std::erase(started_launches, &job);
      queues.end_launch(job.queue, job.result.end_ns);
      job.launch->take_results(queues.is_alone(job.queue), job.result.execution, job.result.timing);
    } else {
      transfers.erase({job.result.end_ns, job.result.id});
    }
    FinishedJob result = std::move(job.result);
    jobs.erase(result.id);
    return result;
  }

  // The chip is simulated up to the next start or end of a job that is not on it, and that then
  // happens. A launch that leaves the chip on the way can change what is next.
  std::optional<FinishedJob> advance(std::uint64_t until_ns, const Focus& focus) {
    while (!jobs.empty()) {
      const std::optional<JobChange> next = next_change();
      const auto on_chip = std::ranges::find(started_launches, Job::Phase::on_chip, &Job::phase);
      if (on_chip != started_launches.end()) {
        const Job& oldest = **on_chip;
        if (focus) focus(oldest.result.id);
        const std::uint64_t horizon_ns = next ? std::min(next->time_ns, until_ns) : until_ns;
        if (const ActiveLaunch* ended =
                chip.advance(ticks_of(horizon_ns), queues.another_waits(oldest.queue))) {
          take_off_chip(*ended, focus);
          continue;
        }
        simulated_ns = std::max(simulated_ns, horizon_ns);
      }
      if (!next || next->time_ns > until_ns) break;
      Job& job = jobs.at(next->job);
      if (job.phase == Job::Phase::timed) return finish(job);
      job.launch ? start_launch(job, next->time_ns, focus) : start_transfer(job);
    }
    return std::nullopt;
  }

  void drop_launches() {
    chip.drop_launches();
    queues.drop_launches();
    started_launches.clear();
    std::erase_if(jobs, [](const auto& entry) { return entry.second.launch != nullptr; });
  }

  arch::Device device;
  std::map<JobId, Job> jobs;  // They outlive the chip, whose groups belong to their executions.
  std::vector<Job*> started_launches;  // In the order of starting; at most one of each queue.
  std::set<JobChange> transfers;       // The start of each, or its end once it has started.
  Chip chip;
  CopyEngines copy_engines;
  HardwareQueues queues;
  KernelCache kernels;
  EstimateCache estimates;
  RepeatCache repeats;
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
  auto launch_job =
      std::make_unique<LaunchJob>(state.device, state.chip, state.estimates, state.repeats,
                                  state.kernels.kernel_of(launch), launch, options);
  Job& job = state.add_job(ready_ns, state.queues.queue_for(queue));
  job.launch = std::move(launch_job);
  state.queues.add_launch(job.queue, job.result.id, ready_ns);
  return job.result.id;
}

JobId Machine::submit(const Transfer& transfer, std::uint64_t ready_ns, std::uint32_t queue) {
  Job& job = state_->add_job(ready_ns, queue);
  job.transfer = transfer;
  state_->transfers.insert({ready_ns, job.result.id});
  return job.result.id;
}

std::optional<FinishedJob> Machine::advance(std::uint64_t until_ns, const Focus& focus) {
  try {
    return state_->advance(until_ns, focus);
  } catch (...) {
    state_->drop_launches();
    throw;
  }
}

bool Machine::idle() const { return state_->jobs.empty(); }

}  // namespace clscope::sim
