// The simulator of --time-only. Transfers and the chosen launches are timed. The other launches are
// only computed, and take next to no time on the timeline, which so stays deterministic.
#include "runtime/engine/scheduler/simulator.h"

namespace clscope::runtime {
namespace {

class SelectiveSimulator final : public Simulator {
 public:
  SelectiveSimulator(std::unique_ptr<Simulator> timed, std::unique_ptr<Simulator> untimed)
      : timed_(std::move(timed)), untimed_(std::move(untimed)) {}

  void submit(const Ref<Event>& event, std::uint64_t ready_ns, bool keeps_details) override {
    const KernelLaunch* work = event->command.launch.get();
    (work == nullptr || work->is_timed ? timed_ : untimed_)->submit(event, ready_ns, keeps_details);
  }

  // Untimed launches go first, so that the jobs which wait for them can overlap those under way.
  std::vector<Finished> advance() override {
    if (untimed_->idle()) return timed_->advance();
    std::vector<Finished> finished = untimed_->advance();
    // Hosts expect a command to end after it starts.
    for (Finished& each : finished) each.job.end_ns = each.job.start_ns + 1;
    return finished;
  }

  bool idle() const override { return timed_->idle() && untimed_->idle(); }

  std::vector<Ref<Event>> drop_jobs() override {
    std::vector<Ref<Event>> events = timed_->drop_jobs();
    std::ranges::move(untimed_->drop_jobs(), std::back_inserter(events));
    return events;
  }

  void abandon_state() override {
    timed_->abandon_state();
    untimed_->abandon_state();
  }

 private:
  std::unique_ptr<Simulator> timed_;
  std::unique_ptr<Simulator> untimed_;
};

}  // namespace

std::unique_ptr<Simulator> make_selective_simulator(std::unique_ptr<Simulator> timed,
                                                    std::unique_ptr<Simulator> untimed) {
  return std::make_unique<SelectiveSimulator>(std::move(timed), std::move(untimed));
}

}  // namespace clscope::runtime
