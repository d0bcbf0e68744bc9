#include "sim/timing/machine.h"

#include <boost/container_hash/hash.hpp>
#include <list>
#include <map>
#include <string_view>

#include "sim/timing/chip.h"
#include "sim/timing/explain.h"
#include "sim/timing/transfers.h"

namespace clscope::sim {
namespace {

using namespace timing;

constexpr std::size_t kMostRemembered = 256;

struct Job {
  enum class Phase : std::uint8_t { waiting, running, ended };
  Phase phase = Phase::waiting;
  FinishedJob result;
  std::uint64_t ready_ns = 0;
  std::uint32_t queue = 0;
  std::optional<Transfer> transfer;
  std::unique_ptr<Run> run;
  Extent extent;
  std::size_t identity = 0;   // Of its kernel, sizes and arguments.
  std::size_t situation = 0;  // Of that and of what came before; 0 when it had company.
  std::uint64_t cycles = 0;
};

struct PreparedKernel {
  std::weak_ptr<LoadedProgram> program;
  std::shared_ptr<const TimedKernel> code;
  std::uint64_t serial = 0;
};

std::size_t hash_of(const BufferBinding& buffer) {
  return boost::hash_value(
      std::tuple(buffer.device_address, buffer.size, buffer.pointer_offset, buffer.in_host_memory));
}

std::size_t hash_of(const Argument& argument) {
  if (const auto* bytes = std::get_if<ValueBytes>(&argument)) {
    return std::hash<std::string_view>{}(
        {reinterpret_cast<const char*>(bytes->data()), bytes->size()});
  }
  if (const auto* buffer = std::get_if<BufferBinding>(&argument)) return hash_of(*buffer);
  if (const auto* local = std::get_if<LocalBytes>(&argument)) return local->size;
  if (const auto* image = std::get_if<ImageBinding>(&argument)) {
    return boost::hash_value(std::tuple(hash_of(image->memory), image->channel_order,
                                        image->channel_type, image->width, image->height));
  }
  const auto& sampler = std::get<SamplerBinding>(argument);
  return boost::hash_value(std::tuple(sampler.normalized, sampler.addressing, sampler.filter));
}

}  // namespace

struct Machine::State {
  State(const arch::Device& card, const State* partner)
      : device(card),
        chip(device),
        transfers(device, chip.memory(), partner != nullptr ? &partner->transfers : nullptr),
        queues_free_ns(device.dispatch.concurrent_kernels ? device.dispatch.compute_queues : 1) {}

  Tick ticks_of(std::uint64_t ns) const {
    if (ns == kForever) return UINT64_MAX;
    return (ns / 1000 * device.clock_mhz + (ns % 1000 * device.clock_mhz + 999) / 1000) * kClock;
  }
  std::uint64_t ns_of(std::uint64_t cycles) const {
    return std::llround(1e3 * cycles / device.clock_mhz);
  }

  const PreparedKernel& prepare(const Launch& launch) {
    const std::pair key(launch.program.get(), launch.kernel);
    if (const auto found = kernels.find(key);
        found != kernels.end() && !found->second.program.expired())
      return found->second;
    std::erase_if(kernels, [](const auto& entry) { return entry.second.program.expired(); });
    const program::Kernel& kernel = launch.program->program().kernels.at(launch.kernel);
    return kernels[key] = {launch.program, std::make_shared<TimedKernel>(device, kernel),
                           ++prepared};
  }

  Job& add_job(std::uint64_t ready_ns, std::uint32_t queue) {
    return jobs.emplace_back(
        Job{.result = {.id = ++last_id}, .ready_ns = ready_ns, .queue = queue});
  }

  // The launches of one hardware queue run in turn.
  std::uint64_t start_of(const Job& job) const {
    if (job.transfer) return job.ready_ns;
    const bool is_blocked = std::ranges::any_of(jobs, [&](const Job& other) {
      return other.run && other.phase != Job::Phase::waiting && other.queue == job.queue;
    });
    return is_blocked ? kForever : std::max({job.ready_ns, queues_free_ns[job.queue], clock_ns});
  }

  bool has_company(const Job& job) const {
    return std::ranges::any_of(
        jobs, [&](const Job& other) { return other.run && other.queue != job.queue; });
  }

  void end_launch(Job& job, std::uint64_t cycles) {
    job.phase = Job::Phase::ended;
    job.cycles = cycles;
    job.result.end_ns = job.result.start_ns + ns_of(cycles);
  }

  void start(Job& job, std::uint64_t start_ns) {
    const std::size_t before = history;
    if (job.transfer) {
      transfers.start(*job.transfer, start_ns, job.queue, job.result);
      job.phase = Job::Phase::ended;
      if (job.transfer->kind != TransferKind::to_host) {
        boost::hash_combine(history, std::pair(job.transfer->device_address, job.transfer->bytes));
      }
      return;
    }
    // What is in the caches is taken to follow from the last launch and the transfers since.
    history = job.identity;
    job.result.start_ns = start_ns;
    if (job.run->options.estimate && !has_company(job)) {
      job.situation = boost::hash_value(std::pair(job.identity, before)) | 1;
      auto found = remembered.find(job.situation);
      if (found == remembered.end()) found = remembered.find(job.identity);
      if (found != remembered.end()) {
        job.result.timing = found->second;
        job.result.timing.reused = true;
        end_launch(job, found->second.cycles);
        return;
      }
    }
    job.phase = Job::Phase::running;
    chip.start(*job.run, ticks_of(start_ns));
  }

  void complete(Run& run) {
    Job& job = *std::ranges::find_if(jobs, [&](const Job& each) { return each.run.get() == &run; });
    job.extent = run.sampler.finish(chip.memory(), job.result.execution);
    std::vector<std::uint64_t> written;
    for (const Step& step : run.code->steps) {
      if (step.memory == nullptr || step.memory->kind == program::AccessKind::load) continue;
      const auto range = run.range_of(run.memory[step.memory_index].object);
      if (range && std::ranges::count(written, range->first) == 0) {
        written.push_back(range->first);
        chip.memory().drop_near(*range);
      }
    }
    end_launch(job, (run.end - run.start + job.extent.untimed + kClock - 1) / kClock);
    clock_ns = std::max(clock_ns, job.result.start_ns + ns_of((run.end - run.start) / kClock));
    // The untimed part of a sampled launch gives way to what runs during it.
    const double whole_chip = run.occupancy.waves_per_cu * device.compute_units;
    for (Job& other : jobs) {
      if (&other == &job || other.extent.untimed == 0 || other.result.end_ns <= job.result.start_ns)
        continue;
      end_launch(other, other.cycles + std::llround(job.extent.wave_ticks / whole_chip / kClock));
    }
  }

  // What the caches held before does not matter to a launch that streams far more than they hold,
  // or that keeps the ALUs busy throughout.
  bool depends_on_caches(const LaunchTiming& timing) const {
    const std::uint64_t cache_bytes =
        (device.l2.size_kib + device.infinity_cache.size_kib) * 1024ULL;
    const bool is_computing = std::ranges::any_of(timing.units, [](const UnitUse& use) {
      return use.unit == "vector-alu" && use.share > 0.97;
    });
    return !is_computing && timing.counters[Counter::vram_read_bytes] < 8 * cache_bytes;
  }

  FinishedJob hand_over(std::list<Job>::iterator job) {
    if (job->run) {
      queues_free_ns[job->queue] = job->result.end_ns;
      if (!job->result.timing.reused)
        job->result.timing = explain(Profile(device, *job->run, job->extent, job->cycles));
      const ExecutionResult& execution = job->result.execution;
      if (job->situation != 0 && !has_company(*job) && execution.completed &&
          execution.errors.empty()) {
        if (remembered.size() == kMostRemembered) remembered.clear();
        const LaunchTiming& timing = job->result.timing;
        remembered.try_emplace(depends_on_caches(timing) ? job->situation : job->identity, timing);
      }
    }
    FinishedJob result = std::move(job->result);
    jobs.erase(job);
    return result;
  }

  std::optional<FinishedJob> advance(std::uint64_t until_ns) {
    while (!jobs.empty()) {
      // What happens next, apart from the running launches: a job ends, or one starts.
      auto next = jobs.end();
      std::uint64_t next_ns = kForever;
      const Job* running = nullptr;
      for (auto job = jobs.begin(); job != jobs.end(); ++job) {
        if (job->phase == Job::Phase::running) {
          running = &*job;
          continue;
        }
        const std::uint64_t ns =
            job->phase == Job::Phase::ended ? job->result.end_ns : start_of(*job);
        if (ns >= next_ns) continue;
        next = job;
        next_ns = ns;
      }
      const std::uint64_t horizon_ns = std::min(next_ns, until_ns);
      if (running != nullptr) {
        const bool expects_company = std::ranges::any_of(jobs, [&](const Job& other) {
          return other.run && other.phase == Job::Phase::waiting && other.queue != running->queue;
        });
        if (Run* ended = chip.advance(ticks_of(horizon_ns), expects_company)) {
          complete(*ended);
          continue;
        }
        clock_ns = std::max(clock_ns, horizon_ns);
      }
      if (next == jobs.end() || next_ns > until_ns) break;
      if (next->phase == Job::Phase::ended) return hand_over(next);
      start(*next, next_ns);
    }
    return std::nullopt;
  }

  arch::Device device;
  std::list<Job> jobs;  // They outlive the chip, whose groups belong to their executions.
  Chip chip;
  Transfers transfers;
  std::vector<std::uint64_t> queues_free_ns;
  std::uint64_t clock_ns = 0;  // How far the compute units have been simulated.
  JobId last_id = 0;
  std::map<std::pair<const LoadedProgram*, std::uint32_t>, PreparedKernel> kernels;
  std::uint64_t prepared = 0;
  std::size_t history = 0;
  std::map<std::size_t, LaunchTiming> remembered;  // By Job::situation, or Job::identity.
};

Machine::Machine(const arch::Device& device, Machine* link_partner)
    : state_(std::make_unique<State>(
          device, link_partner != nullptr ? link_partner->state_.get() : nullptr)) {}

Machine::~Machine() = default;

JobId Machine::submit(const Launch& launch, const TimingOptions& options, std::uint64_t ready_ns,
                      std::uint32_t queue) {
  const PreparedKernel& kernel = state_->prepare(launch);
  auto run = std::make_unique<Run>(state_->device, launch, options, kernel.code);
  Job& job = state_->add_job(ready_ns, queue % state_->queues_free_ns.size());
  job.run = std::move(run);
  job.identity =
      boost::hash_value(std::tuple(kernel.serial, launch.global_size, launch.group_size,
                                   launch.global_offset, options.sampling, options.details));
  for (const Argument& argument : launch.arguments)
    boost::hash_combine(job.identity, hash_of(argument));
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
    state_->chip.drop_all();
    std::erase_if(state_->jobs, [](const Job& job) { return job.run != nullptr; });
    throw;
  }
}

bool Machine::idle() const { return state_->jobs.empty(); }

}  // namespace clscope::sim
