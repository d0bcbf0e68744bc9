// Decides when commands run. Nothing is simulated until the host can observe it, so all that was
// enqueued before then may overlap, and the timeline depends on the order of the host's calls and
// not on its speed.
//
// The thread that waits for a command does the simulating. A background thread does it when the
// host may be waiting in a way that the engine cannot see: for a callback, by watching shared
// memory, or by making no call after a flush. Only one thread at a time drives the devices.
#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <span>

#include "runtime/engine/scheduler/background_thread.h"
#include "runtime/engine/scheduler/backlog.h"
#include "runtime/engine/scheduler/callback_thread.h"
#include "runtime/engine/scheduler/command_runner.h"
#include "runtime/engine/scheduler/queue.h"

namespace clscope::runtime {

class CommandScheduler {
 public:
  CommandScheduler(const Settings& settings, HostInterface& host, const Devices& devices,
                   Recorder& recorder);
  // Runs all that can run, and waits for its threads to end.
  ~CommandScheduler();
  CommandScheduler(const CommandScheduler&) = delete;
  CommandScheduler& operator=(const CommandScheduler&) = delete;

  // Gives `event`, which must be new. Pass one only to use a class derived from Event.
  Ref<Event> enqueue(const Ref<Queue>& queue, Command command,
                     std::span<const Ref<Event>> wait_list = {},
                     Ref<Event> event = std::make_shared<Event>());
  // `status` is `complete` or `failed`.
  void finish_user_event(const Ref<Event>& event, Status status);
  void add_callback(const Ref<Event>& event, Event::Callback callback);

  // These move the host's simulated clock, and the program's, to the end of what they find
  // finished. A caller of wait() must tell the host if an event has failed.
  void wait(std::span<const Ref<Event>> events);
  void wait(const Ref<Event>& event) { wait(std::span(&event, 1)); }
  // Like wait(), but returns if the event is held up by something that only the host can do.
  void try_to_finish(const Ref<Event>& event);
  // Like try_to_finish(), but also returns if that takes long. The event then goes on running.
  void poll(const Ref<Event>& event);
  // Waits for the commands that the queue has now, and not for those that other threads add. False
  // if a read or a map failed because of a Taint that the host has not been told of.
  bool finish(Queue& queue);

  void flush(Queue& queue);
  // These run what they can: on this thread, or in the background if the host takes part in some.
  void drain(Queue& queue);
  void run_until(const std::function<bool()>& is_done);
  // Has the background thread run all that can run.
  void run_in_background() { background_.run_all(); }

  // The host has given up its own references to the storage.
  void note_released(Storage& storage) { backlog_.note_released(storage); }
  // Runs commands while too much memory is kept alive by them alone.
  void free_released_memory();
  // Flushed work does not start by itself while the result lives.
  BackgroundThread::HostCall host_call() { return BackgroundThread::HostCall(background_); }
  CommandOrder& order() { return runner_.order(); }
  void after_fork();

 private:
  class Driving;

  // Does nothing while another thread drives.
  void start_ready();
  // Runs some commands, or waits while another thread does. False if none can run.
  bool step();
  bool step_in_background();
  bool can_step() const;
  void wait_until_finished(const Event& event);
  void fail_commands_lost_to_fork();

  void initialise(Event& event, Device& device, Command command);
  void admit(const Ref<Event>& event);
  void start(const Ref<Event>& event);
  void wait_for_migrations(const Ref<Event>& event);
  void add_migration(const Migration& migration, Storage& storage, const Event& user);
  void set_status(const Ref<Event>& event, Status status);
  void complete(const Ref<Event>& event, Status status);

  void mark_flushed(Queue& queue);
  void keep_running_for(Event& event);
  void resume_background_work();
  void observe(const Event& event);
  void note_reported(Taint& taint) const;

  HostInterface& host_;
  const Devices& devices_;
  const bool is_timed_;
  CommandRunner runner_;
  CallbackThread callbacks_;
  BackgroundThread background_;
  Backlog backlog_;
  std::deque<Ref<Event>> ready_;  // All their dependences are met, and they have not started.
  std::map<std::uint64_t, Ref<Event>> started_;  // Those that the runner has, by number.
  std::uint64_t host_ns_ = 1000;  // The host's clock. Some hosts take a time of 0 for an error.
  std::uint64_t events_made_ = 0;
  std::size_t flushed_ = 0;             // The unfinished commands that have been flushed.
  std::size_t needing_background_ = 0;  // The unfinished events that have `needs_background`.
  bool is_driven_ = false;
  bool lost_driver_ = false;  // This is the child of a fork during which another thread drove.
};

}  // namespace clscope::runtime
