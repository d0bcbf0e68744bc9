#include "runtime/engine/scheduler/scheduler.h"

#include <utility>

#include "runtime/engine/lock.h"

namespace clscope::runtime {
namespace {

// Beyond this many unfinished commands, enqueueing runs the oldest, which bounds memory.
constexpr std::size_t kMostUnfinished = 1024;
// Other drivers run a command that was never flushed, and some hosts wait for its callback.
constexpr std::chrono::milliseconds kUnflushedDelay{200};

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
      runner_(settings, host, devices, recorder) {}

CommandScheduler::~CommandScheduler() {
  for (;;) {
    if (step()) continue;
    if (!has_background_thread_ && callbacks_.idle()) return;
    wait_for_change();
  }
}

Ref<Event> CommandScheduler::enqueue(const Ref<Queue>& queue, Command command,
                                     std::span<const Ref<Event>> wait_list, Ref<Event> event) {
  Device& device = command.device != nullptr ? *command.device : queue->device;
  initialise(*event, device, std::move(command));
  event->queue = queue;
  for (const Ref<Event>& earlier : wait_list)
    add_dependence(*earlier, event, Dependence::on_success);
  queue->append(event, !wait_list.empty());
  if (event->command.on_enqueue) event->command.on_enqueue(event);
  admit(event);
  start_ready();
  if (unfinished_ > kMostUnfinished && needing_background_ > 0) {
    // A kernel that waits for the host must not run on the host's own thread.
    run_in_background();
  } else {
    while (unfinished_ > kMostUnfinished && step()) {
    }
  }
  return event;
}

void CommandScheduler::finish_user_event(const Ref<Event>& event, Status status) {
  event->end_ns = host_ns_;
  complete(event, status);
  start_ready();
  if (needing_background_ > 0) run_in_background();
  announce_change();
}

void CommandScheduler::add_callback(const Ref<Event>& event, Event::Callback callback) {
  event->callbacks.push_back(std::move(callback));
  set_status(event, event->status);
  if (!event->callbacks.empty() && event->queue) keep_running_for(*event);
}

void CommandScheduler::wait(const Ref<Event>& event) {
  while (!event->finished()) {
    if (!step()) wait_for_change();
  }
  observe(event->end_ns);
  if (event->queue) event->queue->flushed_ = events_made_;
  callbacks_.wait_briefly();
}

void CommandScheduler::poll(const Ref<Event>& event) {
  if (event->queue && needing_background_ > 0) {
    if (!event->finished()) run_in_background();
  } else if (event->queue) {
    while (!event->finished() && step()) {
    }
  }
  if (event->finished()) observe(event->end_ns);
}

void CommandScheduler::finish(Queue& queue) {
  const auto& unfinished = queue.unfinished_;
  const std::uint64_t last = unfinished.empty() ? 0 : unfinished.rbegin()->first;
  // The reference is copied, because the queue drops its own when the command finishes.
  while (!unfinished.empty() && unfinished.begin()->first <= last)
    wait(Ref<Event>(unfinished.begin()->second));
  observe(queue.latest_end_ns_);
}

void CommandScheduler::flush(Queue& queue) {
  queue.flushed_ = events_made_;
  if (needing_background_ > 0) run_in_background();
}

void CommandScheduler::run_all() {
  if (needing_background_ > 0) return run_in_background();
  while (step()) {
  }
}

void CommandScheduler::run_in_background(std::chrono::milliseconds delay) {
  const auto when = std::chrono::steady_clock::now() + delay;
  background_start_ = std::min(when, background_start_.value_or(when));
  if (!has_background_thread_) {
    start_thread([this] {
      while (background_step()) {
      }
    });
  }
  has_background_thread_ = true;
  announce_change();
}

void CommandScheduler::after_fork() {
  runner_.after_fork(is_driven_);
  callbacks_.after_fork();
  is_driven_ = has_background_thread_ = false;
  background_start_.reset();
}

// Takes the lock anew for each step, so that what after_unlock() was given runs between steps.
// False when the thread is to end.
bool CommandScheduler::background_step() {
  const EngineLock lock;
  if (!background_start_) {
    has_background_thread_ = false;
    announce_change();
    return false;
  }
  try {
    if (*background_start_ > std::chrono::steady_clock::now()) {
      wait_for_change(*background_start_);
    } else if (is_driven_) {
      wait_for_change();
    } else if (!step()) {
      background_start_.reset();
    }
  } catch (...) {
    host_.report_background_exception();
  }
  return true;
}

void CommandScheduler::keep_running_for(Event& event) {
  if (!std::exchange(event.needs_background, true)) ++needing_background_;
  const bool is_flushed = event.number <= event.queue->flushed_;
  run_in_background(is_flushed ? std::chrono::milliseconds() : kUnflushedDelay);
}

void CommandScheduler::start_ready() {
  if (is_driven_ || ready_.empty()) return;
  const Driving driving(*this);
  while (!ready_.empty()) {
    const Ref<Event> event = std::move(ready_.front());
    ready_.pop_front();
    start(event);
  }
}

bool CommandScheduler::step() {
  if (is_driven_) return false;
  if (ready_.empty()) {
    if (runner_.idle()) return false;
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
}

// The event has all its dependences by now.
void CommandScheduler::admit(const Ref<Event>& event) {
  ++unfinished_;
  if (event->command.is_host_visible) keep_running_for(*event);
  if (event->unmet_dependences == 0) ready_.push_back(event);
}

// A command that must first wait for migrations comes here a second time.
void CommandScheduler::start(const Ref<Event>& event) {
  event->start_ns = event->end_ns = event->ready_ns;
  if (event->has_failed_dependency) return complete(event, Status::dependency_failed);
  if (is_timed_) wait_for_migrations(event);
  if (event->unmet_dependences > 0) return;
  for (const StorageUse& use : event->command.uses) {
    if (use.writes)
      use.storage->residency.written_on(
          (use.device != nullptr ? use.device : event->device)->index);
  }
  set_status(event, Status::submitted);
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
  if (storage.last_migration)
    add_dependence(*storage.last_migration, event, Dependence::on_success);
  storage.last_migration = event;
  admit(event);
}

void CommandScheduler::set_status(const Ref<Event>& event, Status status) {
  event->status = status;
  std::erase_if(event->callbacks, [&](const Event::Callback& callback) {
    if (status < callback.status) return false;
    // The event is captured so that it lives until the callback has returned.
    callbacks_.post([event, function = callback.function, status] { function(status); });
    return true;
  });
}

void CommandScheduler::complete(const Ref<Event>& event, Status status) {
  if (event->command.on_finish) callbacks_.post(std::move(event->command.on_finish));
  set_status(event, status);
  if (event->device != nullptr) --unfinished_;
  if (std::exchange(event->needs_background, false)) --needing_background_;
  if (event->queue) event->queue->retire(*event);
  event->command = {};
  for (const auto& [later, dependence] : std::exchange(event->dependants, {})) {
    inherit_outcome(*event, *later, dependence);
    if (--later->unmet_dependences == 0) ready_.push_back(later);
  }
}

}  // namespace clscope::runtime
