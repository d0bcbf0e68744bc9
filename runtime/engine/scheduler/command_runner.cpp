#include "runtime/engine/scheduler/command_runner.h"

#include "runtime/engine/checks/transfer_check.h"
#include "runtime/engine/commands/launch.h"
#include "runtime/engine/error.h"
#include "runtime/engine/recording/recorder.h"
#include "runtime/engine/scheduler/device_enqueue.h"
#include "runtime/engine/scheduler/home_verifier.h"

namespace clscope::runtime {
namespace {

std::vector<CommandRunner::Outcome> as_failed(const std::vector<Ref<Event>>& events) {
  std::vector<CommandRunner::Outcome> outcomes;
  outcomes.reserve(events.size());
  for (const Ref<Event>& event : events) outcomes.push_back({event, Status::failed});
  return outcomes;
}

std::unique_ptr<Simulator> make_simulator(const Settings& settings, const Devices& devices,
                                          Watchdog& watchdog) {
  if (settings.mode == Mode::fast) return make_untimed_simulator(settings, watchdog);
  std::unique_ptr<Simulator> timed = make_timed_simulator(settings, devices, watchdog);
  if (settings.time_only.empty()) return timed;
  return make_selective_simulator(std::move(timed), make_untimed_simulator(settings, watchdog));
}

// For a command that the card takes no part in. The driver copies or fills host memory itself, as
// fast as it stages a transfer. Hosts expect any command to end after it starts.
std::uint64_t time_on_host_ns(const Command& command, const arch::Device& card) {
  const std::uint64_t bytes = command.touches.empty() ? 0 : command.touches.back().box.bytes();
  return std::max<std::uint64_t>(1, bytes / card.link.pinning_gbs);
}

bool is_to_be_timed(const KernelLaunch& work, const Settings& settings) {
  if (settings.time_only.empty()) return settings.mode != Mode::fast;
  return std::ranges::any_of(settings.time_only, [&](const LaunchRange& range) {
    return range.kernel == work.kernel().name && range.first <= work.number &&
           work.number <= range.last;
  });
}

}  // namespace

CommandRunner::CommandRunner(const Settings& settings, HostInterface& host, const Devices& devices,
                             Recorder& recorder)
    : settings_(settings),
      host_(host),
      recorder_(recorder),
      watchdog_(settings, host),
      order_(settings.check),
      checker_(settings, host, watchdog_, order_),
      simulator_(make_simulator(settings, devices, watchdog_)) {}

std::optional<Status> CommandRunner::start(const Ref<Event>& event) {
  Command& command = event->command;
  const bool is_timed = settings_.mode != Mode::fast;
  const bool has_job = command.launch || (command.transfer && is_timed);
  if (has_job && is_timed) {
    const std::uint64_t round_trip_ns = event->device->card.dispatch.round_trip_ns;
    event->ready_ns = std::max(event->ready_ns, event->queued_ns + round_trip_ns);
    ProgramTimes& times = event->program_times;
    times.ready_ns = std::max<std::int64_t>(times.ready_ns, times.queued_ns + round_trip_ns);
  }
  event->start_ns = event->end_ns = event->ready_ns;
  try {
    order_.started(*event);
    if (settings_.check && event->number > last_inherited_) {
      for (const auto& [error, launch] : check_transfer(*event, order_))
        recorder_.add_error(error, launch.get());
    }
    if (command.on_start) {
      const Unlocked unlocked;
      const std::uint64_t taken_ns = real_time_ns(command.on_start);
      event->end_ns += is_timed ? time_on_host_ns(command, event->device->card) : taken_ns;
    }
    if (!has_job) return conclude(event, {.start_ns = event->start_ns, .end_ns = event->end_ns});

    if (command.launch) open_device_queue(*command.launch, *event->device);
    submit(event, event->ready_ns);
    return std::nullopt;
  } catch (const std::exception& error) {
    host_.warn(fmt::format("a command failed: {}", reason_of(error)));
    return Status::failed;
  }
}

std::vector<CommandRunner::Outcome> CommandRunner::advance() {
  try {
    std::vector<Outcome> outcomes;
    for (auto& [event, job] : simulator_->advance()) {
      if (event->command.launch) checker_.add_errors(*event->command.launch, job.execution);
      if (const std::optional<Status> status = conclude(event, job))
        outcomes.push_back({event, *status});
    }
    return outcomes;
  } catch (const std::exception& error) {
    host_.warn(fmt::format("a command failed: {}", reason_of(error)));
    return as_failed(simulator_->drop_jobs());
  }
}

void CommandRunner::after_fork(std::uint64_t last_inherited) {
  last_inherited_ = last_inherited;
  launches_.clear();
  watchdog_.after_fork();
}

void CommandRunner::abandon_commands() {
  simulator_->abandon_state();
  simulator_->drop_jobs();
}

void CommandRunner::submit(const Ref<Event>& event, std::uint64_t ready_ns) {
  KernelLaunch* work = event->command.launch.get();
  const bool is_own_launch = work != nullptr && event->number > last_inherited_;
  if (is_own_launch) work->number = ++launches_[work->kernel().name];
  // The launches that a kernel enqueues are timed if it is.
  if (work != nullptr && !work->kernel().is_block)
    work->is_timed = is_to_be_timed(*work, settings_);
  const bool keeps_details = is_own_launch && recorder_.before_launch(*event);
  if (work != nullptr) {
    checker_.check_launch(*event);
    if (settings_.verify_homes) verify_first_launch(*work, watchdog_, host_);
  }
  simulator_->submit(event, ready_ns, keeps_details);
}

// Gives no status while launches that the kernel enqueued are still to run.
std::optional<Status> CommandRunner::conclude(const Ref<Event>& event,
                                              const sim::FinishedJob& job) {
  const bool is_child = event->parent_end_ns != 0;
  if (!is_child) event->start_ns = job.start_ns;
  event->end_ns = job.end_ns;
  if (event->number > last_inherited_) {
    if (!job.execution.printed.empty()) host_.print(job.execution.printed);
    recorder_.after_command(*event, job);
  }
  const KernelLaunch* work = event->command.launch.get();
  if (work == nullptr || !work->children)
    return job.execution.completed ? Status::complete : Status::failed;
  if (!is_child) event->parent_end_ns = job.end_ns;
  return continue_with_child(event, job);
}

std::optional<Status> CommandRunner::continue_with_child(const Ref<Event>& event,
                                                         const sim::FinishedJob& job) {
  KernelLaunch& work = *event->command.launch;
  if (const std::optional<Status> status = move_to_next_child(work, job)) return status;
  try {
    fit_to_device(work, *event->device, settings_, host_);
    submit(event, job.end_ns);
    return std::nullopt;
  } catch (const std::exception& error) {
    host_.warn(fmt::format("a launch that a kernel enqueued failed: {}", reason_of(error)));
    return Status::failed;
  }
}

}  // namespace clscope::runtime
