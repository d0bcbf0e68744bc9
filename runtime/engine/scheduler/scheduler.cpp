#include "runtime/engine/scheduler/scheduler.h"

#include <thread>

#include "runtime/opencl/commands/queue.h"
#include "runtime/opencl/entry.h"
#include "runtime/opencl/platform/platform.h"

namespace clscope::runtime {
namespace {

// Beyond this many unfinished commands, enqueueing runs the oldest, which bounds memory.
constexpr std::size_t kMostUnfinished = 1024;
// Hosts that wait for a callback without flushing work on other drivers, so they must here.
constexpr std::chrono::milliseconds kUnflushedPatience{200};

}  // namespace

class Scheduler::Driving {
 public:
  explicit Driving(Scheduler& scheduler) : scheduler_(scheduler) { scheduler_.driving_ = true; }
  ~Driving() {
    scheduler_.driving_ = false;
    announce_change();
  }
  Driving(const Driving&) = delete;
  Driving& operator=(const Driving&) = delete;

 private:
  Scheduler& scheduler_;
};

Ref<Event> Scheduler::new_event(cl_command_type type, Device& device, Command command) {
  auto event = std::make_shared<Event>();
  event->type = type;
  event->device = &device;
  event->command = std::move(command);
  event->number = ++events_made_;
  event->queued_ns = event->ready_ns = host_ns_;
  return event;
}

void Scheduler::order(Event& earlier, const Ref<Event>& later, bool shares_failure) {
  if (shares_failure && earlier.number != 0) later->follows.push_back(earlier.number);
  if (earlier.finished()) {
    later->ready_ns = std::max(later->ready_ns, earlier.end_ns);
    later->doomed = later->doomed || (shares_failure && earlier.status < 0);
  } else {
    earlier.dependants.push_back({later, shares_failure});
    ++later->waiting_for;
  }
}

void Scheduler::add(const Ref<Event>& event) {
  ++unfinished_;
  if (event->command.is_watched) await(*event);
  if (event->waiting_for == 0) ready_.push_back(event);
  start_ready();
  // A kernel that waits for the host must not run on the host's own thread.
  if (unfinished_ > kMostUnfinished && awaited_ > 0) return hurry();
  while (unfinished_ > kMostUnfinished && step()) {
  }
}

void Scheduler::resolve(const Ref<Event>& event, cl_int status) {
  event->end_ns = host_ns_;
  finish(event, status);
  start_ready();
  if (awaited_ > 0) hurry();
  announce_change();
}

void Scheduler::add_callback(const Ref<Event>& event, const Event::Callback& callback) {
  event->callbacks.push_back(callback);
  set_status(event, event->status);
  if (event->callbacks.empty() || !event->queue) return;
  await(*event);
}

void Scheduler::await(Event& event) {
  if (!std::exchange(event.awaited, true)) ++awaited_;
  hurry(event.number <= event.queue->flushed ? std::chrono::milliseconds() : kUnflushedPatience);
}

void Scheduler::wait(const Ref<Event>& event) {
  while (!event->finished()) {
    if (!step()) wait_for_change();
  }
  observe(event->end_ns);
  if (event->queue) event->queue->flushed = events_made_;
  notifier_.let_catch_up();
}

void Scheduler::poll(const Ref<Event>& event) {
  if (event->queue && awaited_ > 0) {
    if (!event->finished()) hurry();
  } else if (event->queue) {
    while (!event->finished() && step()) {
    }
  }
  if (event->finished()) observe(event->end_ns);
}

void Scheduler::flush(Queue& queue) {
  queue.flushed = events_made_;
  if (awaited_ > 0) hurry();
}

void Scheduler::catch_up() {
  if (awaited_ > 0) return hurry();
  while (step()) {
  }
}

void Scheduler::hurry(std::chrono::milliseconds delay) {
  const auto when = std::chrono::steady_clock::now() + delay;
  hurry_at_ = std::min(when, hurry_at_.value_or(when));
  if (!has_background_thread_) start_thread([this] { run_in_background(); });
  has_background_thread_ = true;
  announce_change();
}

void Scheduler::run_in_background() {
  for (bool more = true; more;) {
    // The lock is taken anew for each step, so that destructor callbacks run between them.
    guarded("running commands", [&] {
      if (!hurry_at_) {
        more = has_background_thread_ = false;
      } else if (*hurry_at_ > std::chrono::steady_clock::now()) {
        wait_for_change(*hurry_at_);
      } else if (driving_) {
        wait_for_change();
      } else if (!step()) {
        hurry_at_.reset();
      }
    });
  }
}

void Scheduler::after_fork() {
  if (driving_) jobs_.abandon();
  driving_ = has_background_thread_ = false;
  hurry_at_.reset();
  jobs_.after_fork();
  notifier_.after_fork();
}

void Scheduler::start_ready() {
  if (driving_ || ready_.empty()) return;
  const Driving driving(*this);
  while (!ready_.empty()) {
    const Ref<Event> event = std::move(ready_.front());
    ready_.pop_front();
    start(event);
  }
}

bool Scheduler::step() {
  if (driving_) return false;
  if (ready_.empty()) {
    if (jobs_.idle()) return false;
    const Driving driving(*this);
    for (const auto& [event, status] : jobs_.advance()) finish(event, status);
  }
  start_ready();
  return true;
}

void Scheduler::start(const Ref<Event>& event) {
  event->start_ns = event->end_ns = event->ready_ns;
  if (event->doomed) return finish(event, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  if (fetch_contents(event)) return;
  for (const Use& use : event->command.uses) {
    if (!use.writes) continue;
    use.storage->has_contents = true;
    use.storage->current_on = (use.device != nullptr ? use.device : event->device)->bit();
  }
  set_status(event, CL_SUBMITTED);
  if (const std::optional<cl_int> status = jobs_.start(event)) finish(event, *status);
}

// Adds the copies that bring the command's memory to its device. True if it must wait for some.
bool Scheduler::fetch_contents(const Ref<Event>& event) {
  if (platform().settings.mode == Mode::fast) return false;
  const auto add_copy = [&](Device& device, sim::TransferKind kind, Storage& storage) {
    Command command;
    command.transfer = {kind, storage.size(), true, storage.device_address()};
    const Ref<Event> copy = new_event(CL_COMMAND_MIGRATE_MEM_OBJECTS, device, std::move(command));
    copy->queued_ns = event->queued_ns;
    copy->ready_ns = event->ready_ns;
    if (storage.arrival) order(*storage.arrival, copy, true);
    storage.arrival = copy;
    ++unfinished_;
    if (copy->waiting_for == 0) ready_.push_back(copy);
  };
  for (const Use& use : event->command.uses) {
    Storage& storage = *use.storage;
    if (storage.in_host_memory) continue;
    Device& device = use.device != nullptr ? *use.device : *event->device;
    if (use.reads && storage.has_contents && (storage.current_on & device.bit()) == 0) {
      if (storage.current_on != 0) {
        add_copy(*platform().devices[std::countr_zero(storage.current_on)],
                 sim::TransferKind::to_host, storage);
      }
      add_copy(device, sim::TransferKind::to_device, storage);
      storage.current_on |= device.bit();
    }
    if (storage.arrival && storage.arrival->end_ns <= host_ns_ && storage.arrival->finished()) {
      event->ready_ns = std::max(event->ready_ns, storage.arrival->end_ns);
      storage.arrival.reset();
    }
    if (storage.arrival) order(*storage.arrival, event, !storage.arrival->finished());
  }
  // Having been brought here once is enough, even if another device writes it meanwhile.
  if (event->waiting_for > 0) {
    for (Use& use : event->command.uses) use.reads = false;
  }
  return event->waiting_for > 0;
}

void Scheduler::set_status(const Ref<Event>& event, cl_int status) {
  event->status = status;
  std::erase_if(event->callbacks, [&](const Event::Callback& callback) {
    if (status > callback.status) return false;
    notifier_.post([=] {
      callback.function(event->handle(), status < 0 ? status : callback.status, callback.data);
    });
    return true;
  });
}

void Scheduler::finish(const Ref<Event>& event, cl_int status) {
  if (event->command.on_end) notifier_.post(std::move(event->command.on_end));
  set_status(event, status);
  if (event->device != nullptr) --unfinished_;
  if (std::exchange(event->awaited, false)) --awaited_;
  if (event->queue) event->queue->retire(*event);
  event->command = {};
  for (const auto& [later, shares_failure] : std::exchange(event->dependants, {})) {
    later->ready_ns = std::max(later->ready_ns, event->end_ns);
    later->doomed = later->doomed || (shares_failure && status < 0);
    if (--later->waiting_for == 0) ready_.push_back(later);
  }
}

}  // namespace clscope::runtime
