#include "runtime/engine/scheduler/jobs.h"

#include <algorithm>
#include <cfenv>
#include <cstdio>

#include "runtime/engine/compiler/compiler.h"
#include "runtime/engine/lock.h"
#include "runtime/opencl/commands/queue.h"
#include "runtime/opencl/platform/platform.h"
#include "sim/checks/check.h"

namespace clscope::runtime {
namespace {

// While several machines are busy, none runs further ahead of the others than this, or than a
// small share of the time since a job last finished.
constexpr std::uint64_t kSmallestStepNs = 500;
constexpr std::uint64_t kStepsPerDoubling = 64;

// Gives up the driver's lock, and hides the host's rounding mode and traps from the simulator.
class Simulating {
 public:
  Simulating() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~Simulating() { std::fesetenv(&saved_); }
  Simulating(const Simulating&) = delete;
  Simulating& operator=(const Simulating&) = delete;

 private:
  Unlocked unlocked_;
  std::fenv_t saved_{};
};

template <class Work>
std::uint64_t real_time_ns(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::max<std::int64_t>(1, (std::chrono::steady_clock::now() - start).count());
}

bool is_timed() { return platform().settings.mode != Mode::fast; }

std::string reason_of(const std::exception& error) {
  const bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return no_memory ? "the host has run out of memory" : error.what();
}

std::shared_ptr<sim::LoadedProgram> build_for_checks(program::BuildRequest request) {
  request.for_checks = true;
  const std::string& cache = platform().settings.cache;
  program::BuildResult result;
  {
    const Unlocked unlocked;
    result = compile(request, cache);
  }
  if (result.status == program::BuildStatus::built)
    return sim::load_for_checks(std::move(result.program));
  warn(
      "a program is not checked for races or uninitialised values, because its compile for --check "
      "failed:\n" +
      result.log);
  return nullptr;
}

void check(KernelLaunch& work) {
  Executable& executable = *work.executable;
  if (!executable.checked) executable.checked = build_for_checks(executable.request);
  if (*executable.checked == nullptr) return;
  const Simulating simulating;
  sim::CheckResult result =
      sim::check_launch(work.launch, *executable.checked, work.occupancy.resident_groups);
  work.found_by_check = std::move(result.errors);
  if (result.ran_out_of_memory) {
    warn("only the first groups of kernel '" + work.kernel().name +
         "' were checked for races and uninitialised values: the history of their accesses took "
         "half of the host's memory");
  }
}

void add_errors_of_check(KernelLaunch& work, sim::ExecutionResult& result) {
  sim::merge_errors(work.found_by_check, result.errors);
  result.errors = std::exchange(work.found_by_check, {});
}

}  // namespace

std::optional<cl_int> Jobs::start(const Ref<Event>& event) {
  Command& command = event->command;
  const Device& device = *event->device;
  const bool has_job = command.launch || (command.transfer && is_timed());
  if (has_job && is_timed()) {
    event->ready_ns =
        std::max(event->ready_ns, event->queued_ns + device.card.dispatch.round_trip_ns);
  }
  event->start_ns = event->end_ns = event->ready_ns;
  try {
    if (command.action) {
      const Unlocked unlocked;
      const std::uint64_t taken_ns = real_time_ns(command.action);
      event->end_ns += is_timed() ? 1 : taken_ns;
    }
    if (!has_job) return conclude(event, {.start_ns = event->start_ns, .end_ns = event->end_ns});

    if (abandoned_ && jobs_.empty()) fail_all("the process forked while it was running");
    if (abandoned_) throw std::runtime_error("the process forked while another was running");
    if (KernelLaunch* work = command.launch.get();
        work != nullptr && work->kernel().enqueues_kernels) {
      work->children = std::make_unique<sim::ChildLaunches>(work->launch, work->has_default_queue,
                                                            device.target.max_local_bytes);
    }
    submit(event, event->ready_ns);
    return std::nullopt;
  } catch (const std::exception& error) {
    warn("a command failed: " + reason_of(error));
    return CL_OUT_OF_RESOURCES;
  }
}

void Jobs::submit(const Ref<Event>& event, std::uint64_t ready_ns) {
  const Command& command = event->command;
  const Settings& settings = platform().settings;
  Job job{event, 0, ready_ns};
  const bool details = command.launch && platform().recorder.before_launch(*event);
  if (command.launch && settings.check) {
    const Watchdog::Watch watch(watchdog_, command.launch.get());
    check(*command.launch);
  }
  if (is_timed()) {
    const std::uint32_t queue = event->queue ? event->queue->number_in_context : 0;
    const sim::TimingOptions options{settings.mode == Mode::estimate, settings.sampling, details};
    sim::Machine& machine = event->device->machine();
    const Watchdog::Watch watch(watchdog_, command.launch.get());
    const Simulating simulating;
    job.id = command.launch ? machine.submit(command.launch->launch, options, ready_ns, queue)
                            : machine.submit(*command.transfer, ready_ns, queue);
  }
  jobs_.push_back(std::move(job));
}

std::vector<Jobs::Outcome> Jobs::advance() {
  if (abandoned_) return fail_all("the process forked while it was running");
  const auto oldest = std::ranges::find_if(
      jobs_, [](const Job& job) { return job.event->command.launch != nullptr; });
  try {
    std::vector<Ended> ended;
    {
      const Watchdog::Watch watch(
          watchdog_, oldest == jobs_.end() ? nullptr : oldest->event->command.launch.get());
      ended = is_timed() ? advance_machines() : run_untimed();
    }
    std::vector<Outcome> outcomes;
    for (auto& [event, job] : ended) {
      if (event->command.launch && platform().settings.check)
        add_errors_of_check(*event->command.launch, job.execution);
      if (const std::optional<cl_int> status = conclude(event, job))
        outcomes.push_back({event, *status});
    }
    return outcomes;
  } catch (const std::exception& error) {
    return fail_all(reason_of(error));
  }
}

std::vector<Jobs::Ended> Jobs::run_untimed() {
  const Ref<Event> event = jobs_.front().event;
  const KernelLaunch& work = *event->command.launch;
  sim::FinishedJob job{.start_ns = jobs_.front().ready_ns};
  {
    const Simulating simulating;
    job.end_ns = job.start_ns + real_time_ns([&] {
                   sim::Execution execution(work.launch);
                   execution.run({.resident_groups = work.occupancy.resident_groups});
                   job.execution = execution.finish();
                 });
  }
  jobs_.erase(jobs_.begin());
  return {{event, std::move(job)}};
}

std::vector<Jobs::Ended> Jobs::advance_machines() {
  std::vector<Device*> busy;
  for (const Job& job : jobs_) {
    if (std::ranges::count(busy, job.event->device) == 0) busy.push_back(job.event->device);
  }
  std::vector<std::pair<Device*, sim::FinishedJob>> finished;
  {
    const Simulating simulating;
    for (std::uint64_t waited_ns = 0; finished.empty();) {
      waited_ns += std::max(kSmallestStepNs, waited_ns / kStepsPerDoubling);
      const std::uint64_t until_ns =
          busy.size() == 1 ? sim::Machine::kForever : clock_ns_ + waited_ns;
      for (Device* device : busy) {
        if (device->machine().idle()) throw std::logic_error("the simulator lost a job");
        if (auto job = device->machine().advance(until_ns)) {
          finished.emplace_back(device, std::move(*job));
        }
      }
    }
  }
  std::vector<Ended> ended;
  for (auto& [device, job] : finished) {
    const auto found = std::ranges::find_if(
        jobs_, [&](const Job& each) { return each.event->device == device && each.id == job.id; });
    clock_ns_ = std::max(clock_ns_, job.end_ns);
    ended.push_back({found->event, std::move(job)});
    jobs_.erase(found);
  }
  return ended;
}

std::optional<cl_int> Jobs::conclude(const Ref<Event>& event, const sim::FinishedJob& job) {
  if (event->own_end_ns == 0) event->start_ns = job.start_ns;
  event->end_ns = job.end_ns;
  if (const std::string& printed = job.execution.printed; !printed.empty()) {
    std::fwrite(printed.data(), 1, printed.size(), stdout);
    std::fflush(stdout);
  }
  platform().recorder.after_command(*event, job);
  KernelLaunch* work = event->command.launch.get();
  if (work == nullptr || !work->children)
    return job.execution.completed ? CL_COMPLETE : CL_OUT_OF_RESOURCES;

  if (event->own_end_ns == 0) event->own_end_ns = job.end_ns;
  work->children->finished(job.start_ns, job.end_ns, job.execution.completed && !work->stop);
  const sim::Launch* child = work->children->next();
  if (child == nullptr) return work->children->succeeded() ? CL_COMPLETE : CL_OUT_OF_RESOURCES;
  try {
    work->launch = *child;
    work->fit_to(*event->device);
    submit(event, job.end_ns);
    return std::nullopt;
  } catch (const std::exception& error) {
    warn("a launch that a kernel enqueued failed: " + reason_of(error));
    return CL_OUT_OF_RESOURCES;
  }
}

std::vector<Jobs::Outcome> Jobs::fail_all(const std::string& reason) {
  warn("a command failed: " + reason);
  std::vector<Outcome> outcomes;
  for (const Job& job : std::exchange(jobs_, {})) {
    outcomes.push_back({job.event, CL_OUT_OF_RESOURCES});
  }
  // Machines refer to the launches, and the later chips of a board to the first.
  const auto& devices = platform().devices;
  for (std::size_t index = devices.size(); index-- > 0;) devices[index]->drop_machine(!abandoned_);
  abandoned_ = false;
  return outcomes;
}

}  // namespace clscope::runtime
