#include "runtime/engine/scheduler/scheduler.h"

#include <utility>

#include "runtime/engine/error.h"
#include "runtime/engine/lock.h"
#include "runtime/engine/program_clock.h"
#include "runtime/engine/scheduler/taint.h"

namespace clscope::runtime {
namespace {

// A host that polls may have a timeout of its own, or other work to do.
constexpr std::chrono::seconds kLongestPoll{1};

}  // namespace

// Marks this thread as the one that drives the devices, also while it gives up the lock.
class CommandScheduler::Driving {
 public:
  explicit Driving(CommandScheduler& scheduler) : scheduler_(scheduler) {
    scheduler_.is_driven_ = true;
  }
  ~Driving() {
    scheduler_.is_driven_ = false;
    announce_change();
  }
  Driving(const Driving&) = delete;
  Driving& operator=(const Driving&) = delete;

 private:
  CommandScheduler& scheduler_;
};

CommandScheduler::CommandScheduler(const Settings& settings, HostInterface& host,
                                   const Devices& devices, Recorder& recorder)
    : host_(host),
      devices_(devices),
      is_timed_(settings.mode != Mode::fast),
      runner_(settings, host, devices, recorder),
      background_(host, [this] { return step_in_background(); }) {}

CommandScheduler::~CommandScheduler() {
  for (;;) {
    if (step()) continue;
    if (!background_.is_alive() && callbacks_.idle()) return;
    background_.wake();
    wait_for_change();
  }
}

Ref<Event> CommandScheduler::enqueue(const Ref<Queue>& queue, Command command,
                                     std::span<const Ref<Event>> wait_list, Ref<Event> event) {
  const auto call = host_call();
  ensure(!command.is_host_visible || !command.launch || background_.start(),
         Failure::out_of_resources,
         "the process cannot start a thread, and a launch that may wait for the host needs one");
  Device& device = command.device != nullptr ? *command.device : queue->device;
  initialise(*event, device, std::move(command));
  event->queue = queue;
  for (const Ref<Event>& earlier : wait_list)
    add_dependence(*earlier, event, Dependence::on_success);
  queue->append(event, !wait_list.empty());
  order().enqueued(*event, !wait_list.empty());
  // Such a command may release flushed ones that had nothing to wait for yet.
  const bool adds_dependences = event->command.on_enqueue != nullptr;
  if (adds_dependences) event->command.on_enqueue(event);
  admit(event);
  if (event->command.is_host_visible) keep_running_for(*event);
  start_ready();
  run_until([&] { return !backlog_.has_too_many_commands(); });
  if (adds_dependences) resume_background_work();
  return event;
}

void CommandScheduler::finish_user_event(const Ref<Event>& event, Status status) {
  const auto call = host_call();
  event->ready_ns = event->end_ns = host_ns_;
  event->program_times.ready_ns = program_time_ns();
  order().user_event_set(*event);
  complete(event, status);
  start_ready();
  resume_background_work();
  announce_change();
}

void CommandScheduler::add_callback(const Ref<Event>& event, Event::Callback callback) {
  event->callbacks.push_back(std::move(callback));
  set_status(event, event->status);
  if (!event->callbacks.empty() && event->queue) keep_running_for(*event);
  callbacks_.dispatch();
}

void CommandScheduler::wait(std::span<const Ref<Event>> events) {
  const auto call = host_call();
  for (const Ref<Event>& event : events) {
    wait_until_finished(*event);
    if (event->queue) mark_flushed(*event->queue);
    if (event->failed() && event->taint) note_reported(*event->taint);
  }
  if (flushed_ > 0) background_.run_while_host_is_idle();
  callbacks_.wait_briefly();
}

void CommandScheduler::try_to_finish(const Ref<Event>& event) {
  if (event->queue && needing_background_ > 0) {
    if (!event->finished()) background_.run_all();
  } else if (event->queue) {
    run_until([&] { return event->finished(); });
  }
  if (event->finished()) observe(*event);
}

void CommandScheduler::poll(const Ref<Event>& event) {
  const auto is_running = [&] { return !event->finished() && can_step(); };
  if (event->queue && needing_background_ == 0 && is_running()) {
    const auto call = host_call();
    const auto deadline = std::chrono::steady_clock::now() + kLongestPoll;
    background_.run_until_finished(event);
    while (is_running() && std::chrono::steady_clock::now() < deadline) wait_for_change(deadline);
    if (is_running()) keep_running_for(*event);
  }
  try_to_finish(event);
}

bool CommandScheduler::finish(Queue& queue) {
  const auto call = host_call();
  const auto& unfinished = queue.unfinished_;
  const std::uint64_t last = unfinished.empty() ? 0 : unfinished.rbegin()->first;
  // The reference is copied, because the queue drops its own when the command finishes.
  while (!unfinished.empty() && unfinished.begin()->first <= last)
    wait_until_finished(*Ref<Event>(unfinished.begin()->second));
  host_ns_ = std::max(host_ns_, queue.latest_end_.ns);
  advance_program_clock(queue.latest_end_.program_ns);
  order().observed(queue);
  if (last != 0) callbacks_.wait_briefly();

  const Ref<Taint> taint = std::exchange(queue.failed_read_, nullptr);
  if (!taint || taint->was_reported()) return true;
  note_reported(*taint);
  return false;
}

void CommandScheduler::flush(Queue& queue) {
  mark_flushed(queue);
  resume_background_work();
}

void CommandScheduler::drain(Queue& queue) {
  if (needing_background_ > 0) return background_.run_all();
  run_until([&] { return queue.unfinished_.empty(); });
}

void CommandScheduler::run_until(const std::function<bool()>& is_done) {
  while (!is_done()) {
    if (backlog_.may_wait_for_host()) return background_.run_all();
    if (!step()) return;
  }
}

void CommandScheduler::free_released_memory() {
  run_until([&] { return !backlog_.holds_too_much_memory(); });
}

void CommandScheduler::after_fork() {
  lost_driver_ = std::exchange(is_driven_, false) || lost_driver_;
  runner_.after_fork(events_made_);
  callbacks_.after_fork();
  background_.after_fork();
}

// The thread that drove does not exist in the child, and left the simulator half-way through a
// step.
void CommandScheduler::fail_commands_lost_to_fork() {
  lost_driver_ = false;
  runner_.abandon_commands();
  if (!started_.empty()) host_.warn("a command failed: the process forked while it was running");
  for (const auto& [number, event] : std::exchange(started_, {})) complete(event, Status::failed);
}

void CommandScheduler::mark_flushed(Queue& queue) {
  const auto& unfinished = queue.unfinished_;
  const std::size_t more = std::distance(unfinished.upper_bound(queue.flushed_), unfinished.end());
  queue.flushed_ = events_made_;
  // A host that only flushes again and again is waiting, and counts as idle.
  if (more == 0) return;
  const auto call = host_call();
  flushed_ += more;
}

// Other drivers run a command that was never flushed, and some hosts wait for its callback.
void CommandScheduler::keep_running_for(Event& event) {
  if (!std::exchange(event.needs_background, true)) ++needing_background_;
  const bool is_flushed = event.number <= event.queue->flushed_;
  background_.run_all(is_flushed ? std::chrono::milliseconds() : BackgroundThread::kIdleDelay);
}

// The background thread gives up when nothing can run, so it is asked again when that may change.
void CommandScheduler::resume_background_work() {
  if (needing_background_ > 0) {
    background_.run_all();
  } else if (flushed_ > 0) {
    background_.run_while_host_is_idle();
  }
}

void CommandScheduler::note_reported(Taint& taint) const {
  if (!taint.was_reported()) taint.last_affected = events_made_;
}

void CommandScheduler::wait_until_finished(const Event& event) {
  while (!event.finished()) {
    if (step()) continue;
    const RunningClock running;  // Only the host can let it go on.
    wait_for_change();
  }
  observe(event);
}

void CommandScheduler::observe(const Event& event) {
  host_ns_ = std::max(host_ns_, event.end_ns);
  advance_program_clock(event.program_times.end_ns);
  order().observed(event);
}

void CommandScheduler::start_ready() {
  if (lost_driver_) fail_commands_lost_to_fork();
  if (!is_driven_ && !ready_.empty()) {
    const Driving driving(*this);
    while (!ready_.empty()) {
      const Ref<Event> event = std::move(ready_.front());
      ready_.pop_front();
      start(event);
    }
  }
  callbacks_.dispatch();
}

bool CommandScheduler::can_step() const {
  return is_driven_ || lost_driver_ || !ready_.empty() || !runner_.idle();
}

// The host is taken to be waiting for a callback or for an event that it polls, but to be at its
// own work while commands run that it has only flushed.
bool CommandScheduler::step_in_background() {
  std::optional<StoppedClock> stopped;
  if (needing_background_ > 0) stopped.emplace();
  return step();
}

bool CommandScheduler::step() {
  if (!can_step()) return false;
  std::optional<RunningClock> running;
  if (backlog_.may_spin_on_host()) running.emplace();
  if (is_driven_) {
    wait_for_change();
    return true;
  }
  if (ready_.empty() && !lost_driver_) {
    const Driving driving(*this);
    for (const auto& [event, status] : runner_.advance()) complete(event, status);
  }
  start_ready();
  return true;
}

void CommandScheduler::initialise(Event& event, Device& device, Command command) {
  event.device = &device;
  event.command = std::move(command);
  event.number = ++events_made_;
  event.queued_ns = event.ready_ns = host_ns_;
  event.program_times.queued_ns = event.program_times.ready_ns = program_time_ns();
}

// The event has all its dependences by now.
void CommandScheduler::admit(const Ref<Event>& event) {
  backlog_.add(event->command);
  if (event->unmet_dependences == 0) ready_.push_back(event);
}

// A command that must first wait for migrations comes here a second time.
void CommandScheduler::start(const Ref<Event>& event) {
  event->start_ns = event->end_ns = event->ready_ns;
  if (event->has_failed_dependency) return complete(event, Status::dependency_failed);
  inherit_taint(*event);
  if (shows_taint_to_host(*event)) return complete(event, Status::dependency_failed);
  if (is_timed_) wait_for_migrations(event);
  if (event->unmet_dependences > 0) return;
  for (const StorageUse& use : event->command.uses) {
    if (use.writes)
      use.storage->residency.written_on(
          (use.device != nullptr ? use.device : event->device)->index);
  }
  set_status(event, Status::submitted);
  started_.emplace(event->number, event);
  if (const std::optional<Status> status = runner_.start(event)) complete(event, *status);
}

// Adds the migrations that bring the command's memory to its device, and makes it wait for those
// and for any that are already under way.
void CommandScheduler::wait_for_migrations(const Ref<Event>& event) {
  for (const StorageUse& use : event->command.uses) {
    Storage& storage = *use.storage;
    if (storage.in_host_memory()) continue;
    if (use.needs_contents) {
      const Device& device = use.device != nullptr ? *use.device : *event->device;
      for (const Migration& migration : storage.residency.bring_to(device.index))
        add_migration(migration, storage, *event);
    }
    Ref<Event>& last = storage.last_migration;
    if (!last) continue;
    const bool is_over = last->finished();
    add_dependence(*last, event, is_over ? Dependence::on_order : Dependence::on_success);
    // Once the host's clock has passed its end, it cannot delay any command to come.
    if (is_over && last->end_ns <= host_ns_) last.reset();
  }
  // One migration is enough, even if another device writes the memory while this command waits.
  if (event->unmet_dependences > 0) {
    for (StorageUse& use : event->command.uses) use.needs_contents = false;
  }
}

void CommandScheduler::add_migration(const Migration& migration, Storage& storage,
                                     const Event& user) {
  Command command{.kind = CommandKind::migrate};
  command.transfer = {migration.direction, storage.size(), true, storage.device_address()};
  const auto event = std::make_shared<Event>();
  initialise(*event, *devices_[migration.device], std::move(command));
  event->queued_ns = user.queued_ns;
  event->ready_ns = user.ready_ns;
  event->program_times = user.program_times;
  if (storage.last_migration)
    add_dependence(*storage.last_migration, event, Dependence::on_success);
  storage.last_migration = event;
  admit(event);
}

void CommandScheduler::set_status(const Ref<Event>& event, Status status) {
  event->status = status;
  std::erase_if(event->callbacks, [&](const Event::Callback& callback) {
    if (status < callback.status) return false;
    if (event->finished()) {
      order().observed(*event);
      advance_program_clock(event->program_times.end_ns);
    }
    // The event is captured so that it lives until the callback has returned.
    callbacks_.post([event, function = callback.function, status] { function(status); });
    return true;
  });
}

void CommandScheduler::complete(const Ref<Event>& event, Status status) {
  ProgramTimes& times = event->program_times;
  times.end_ns = times.ready_ns + (std::max(event->end_ns, event->ready_ns) - event->ready_ns);
  order().finished(*event);
  if (event->command.on_finish) callbacks_.post(std::move(event->command.on_finish));
  set_status(event, status);
  started_.erase(event->number);
  spread_taint(*event);
  if (event->device != nullptr) backlog_.remove(event->command);
  if (std::exchange(event->needs_background, false)) --needing_background_;
  if (const Ref<Queue>& queue = event->queue) {
    if (event->number <= queue->flushed_ && --flushed_ == 0) background_.cancel_idle_work();
    if (shows_taint_to_host(*event)) queue->failed_read_ = event->taint;
    queue->retire(*event);
  }
  event->command = {};
  for (const auto& [later, dependence] : std::exchange(event->dependants, {})) {
    inherit_outcome(*event, *later, dependence);
    if (--later->unmet_dependences == 0) ready_.push_back(later);
  }
}

}  // namespace clscope::runtime
