// Runs jobs on the simulated devices. A job is one launch or one transfer of a command that has
// started. One simulator counts cycles, one (fast mode's) only computes results, and a third,
// for --time-only, shares the jobs out between those two.
#pragma once

#include <cfenv>

#include "runtime/engine/lock.h"
#include "runtime/engine/scheduler/event.h"
#include "runtime/engine/scheduler/watchdog.h"

namespace clscope::runtime {

class Simulator {
 public:
  struct Finished {
    Ref<Event> event;
    sim::FinishedJob job;
  };

  Simulator() = default;
  virtual ~Simulator() = default;
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;

  // The job starts no earlier than `ready_ns`. `keeps_details` asks for what only the HTML report
  // and traces show. Both calls give up the lock while they simulate.
  virtual void submit(const Ref<Event>& event, std::uint64_t ready_ns, bool keeps_details) = 0;
  // Runs until at least one job has finished. The simulator must not be idle.
  virtual std::vector<Finished> advance() = 0;
  virtual bool idle() const = 0;

  // Starts afresh, with cold caches, and gives the commands of the jobs that it held.
  virtual std::vector<Ref<Event>> drop_jobs() = 0;
  // Leaks the devices' state, for when it may be too broken even to destroy. Call drop_jobs() next.
  virtual void abandon_state() {}
};

std::unique_ptr<Simulator> make_timed_simulator(const Settings& settings, const Devices& devices,
                                                Watchdog& watchdog);
std::unique_ptr<Simulator> make_untimed_simulator(const Settings& settings, Watchdog& watchdog);
std::unique_ptr<Simulator> make_selective_simulator(std::unique_ptr<Simulator> timed,
                                                    std::unique_ptr<Simulator> untimed);

// The scope in which kernels run. It gives up the lock, and hides the host's floating-point
// rounding mode and traps from them.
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

// How long `work` takes on the host. It is at least 1.
template <class Work>
std::uint64_t real_time_ns(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::max<std::int64_t>(1, (std::chrono::steady_clock::now() - start).count());
}

}  // namespace clscope::runtime
