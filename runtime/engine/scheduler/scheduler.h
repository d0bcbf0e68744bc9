// Decides when commands run. Nothing is simulated until the host can observe it, so all that was
// enqueued before then may overlap, and the timeline depends on the order of the host's calls and
// not on its speed. The thread that waits does the work; a background thread does it for commands
// that the host watches in other ways. One thread at a time drives the devices.
#pragma once

#include <chrono>
#include <deque>

#include "runtime/engine/scheduler/callback_thread.h"
#include "runtime/engine/scheduler/jobs.h"
#include "runtime/opencl/commands/event.h"

namespace clscope::runtime {

class Scheduler {
 public:
  Ref<Event> new_event(cl_command_type type, Device& device, Command command);
  // Makes `later`, which has not been added yet, wait for `earlier`.
  static void order(Event& earlier, const Ref<Event>& later, bool shares_failure);
  void add(const Ref<Event>& event);
  // Finishes a user event.
  void resolve(const Ref<Event>& event, cl_int status);
  void add_callback(const Ref<Event>& event, const Event::Callback& callback);

  // These two move the host's clock to the event's end. poll() returns when the event is held up
  // by something that only the host can do.
  void wait(const Ref<Event>& event);
  void poll(const Ref<Event>& event);
  void observe(std::uint64_t time_ns) { host_ns_ = std::max(host_ns_, time_ns); }

  void flush(Queue& queue);
  // Runs all that can run, on this thread, or in the background if the host takes part in it.
  void catch_up();
  // Has the background thread run all that can run.
  void hurry(std::chrono::milliseconds delay = {});
  void after_fork();

 private:
  class Driving;

  // Each does nothing while another thread drives. step() says whether anything happened.
  void start_ready();
  bool step();

  void start(const Ref<Event>& event);
  bool fetch_contents(const Ref<Event>& event);
  void set_status(const Ref<Event>& event, cl_int status);
  void finish(const Ref<Event>& event, cl_int status);
  void await(Event& event);
  void run_in_background();

  Jobs jobs_;
  Notifier notifier_;
  std::deque<Ref<Event>> ready_;
  std::uint64_t host_ns_ = 1000;  // Some hosts take a time of 0 for an error.
  std::uint64_t events_made_ = 0;
  std::size_t unfinished_ = 0;
  std::size_t awaited_ = 0;
  bool driving_ = false;
  bool has_background_thread_ = false;
  std::optional<std::chrono::steady_clock::time_point> hurry_at_;
};

}  // namespace clscope::runtime
