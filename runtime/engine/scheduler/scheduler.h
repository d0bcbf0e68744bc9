// Decides when commands run. Nothing is simulated until the host can observe it, so all that was
// enqueued before then may overlap, and the timeline depends on the order of the host's calls and
// not on its speed.
//
// The thread that waits for a command does the simulating. A background thread does it when the
// host waits in a way that the engine cannot see: for a callback, or by watching shared memory.
// Only one thread at a time drives the devices.
#pragma once

#include <chrono>
#include <deque>
#include <span>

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

  // These three move the host's simulated clock to the end of what they find finished.
  void wait(const Ref<Event>& event);
  // Like wait(), but returns if the event is held up by something that only the host can do.
  void poll(const Ref<Event>& event);
  // Waits for the commands that the queue has now, and not for those that other threads add.
  void finish(Queue& queue);

  void flush(Queue& queue);
  // Runs all that can run: on this thread, or in the background if the host takes part in some.
  void run_all();
  // Has the background thread run all that can run, starting no later than after `delay`.
  void run_in_background(std::chrono::milliseconds delay = {});
  void after_fork();

 private:
  class Driving;

  // Each does nothing while another thread drives. step() says whether anything happened.
  void start_ready();
  bool step();

  void initialise(Event& event, Device& device, Command command);
  void admit(const Ref<Event>& event);
  void start(const Ref<Event>& event);
  void wait_for_migrations(const Ref<Event>& event);
  void add_migration(const Migration& migration, Storage& storage, const Event& user);
  void set_status(const Ref<Event>& event, Status status);
  void complete(const Ref<Event>& event, Status status);
  void keep_running_for(Event& event);
  bool background_step();
  void observe(std::uint64_t time_ns) { host_ns_ = std::max(host_ns_, time_ns); }

  HostInterface& host_;
  const Devices& devices_;
  const bool is_timed_;
  CommandRunner runner_;
  CallbackThread callbacks_;
  std::deque<Ref<Event>> ready_;  // All their dependences are met, and they have not started.
  std::uint64_t host_ns_ = 1000;  // The host's clock. Some hosts take a time of 0 for an error.
  std::uint64_t events_made_ = 0;
  std::size_t unfinished_ = 0;
  std::size_t needing_background_ = 0;  // The unfinished events that have `needs_background`.
  bool is_driven_ = false;
  bool has_background_thread_ = false;
  std::optional<std::chrono::steady_clock::time_point> background_start_;  // Unset: nothing to do.
};

}  // namespace clscope::runtime
