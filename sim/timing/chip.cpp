#include "sim/timing/chip.h"

#include "sim/timing/trace/launch_traces.h"
#include "sim/timing/trace/turn_queue.h"

namespace clscope::sim::timing {

Chip::Chip(const arch::Device& device)
    : device_(device),
      memory_(device),
      compute_units_(make_compute_units()),
      sequencer_(device, events_),
      dispatcher_(device, compute_units_, events_),
      turns_(std::make_unique<TurnQueue>()) {}

Chip::~Chip() = default;

std::deque<ComputeUnit> Chip::make_compute_units() {
  std::deque<ComputeUnit> cus;
  for (std::uint32_t number = 0; number < device_.compute_units; ++number) {
    if (number % device_.instruction_cache.shared_by_cus == 0)
      instruction_caches_.emplace_back(device_, memory_.caches);
    cus.emplace_back(device_, number, memory_, gds_, instruction_caches_.back());
  }
  return cus;
}

void Chip::reset(Tick time) {
  dispatcher_.reset();
  traces_.clear();
  events_.restart(time);
}

void Chip::drop_launches() { reset(events_.now()); }

void Chip::start(ActiveLaunch& launch, GroupSource& groups, Tick time, bool was_queued) {
  // On an idle chip, where groups go does not depend on the launches before.
  if (dispatcher_.is_idle()) {
    reset(time);
    memory_.video_memory.restart(time);
  }
  memory_.caches.start_launch();
  // The host may have written these since the last launch.
  for (const AddressRange& range : launch.cached_host_memory) memory_.caches.invalidate_all(range);
  launch.start = time;
  const arch::Dispatch& costs = device_.dispatch;
  const double fixed_ns =
      was_queued ? std::min(costs.launch_ns, costs.queued_launch_ns) : costs.launch_ns;
  launch.first_dispatch = launch.end = time + nanoseconds(device_, fixed_ns) / kClock * kClock;
  launch.traces =
      (traces_[&launch] = std::make_unique<LaunchTraces>(device_, launch, groups, *turns_)).get();
  dispatcher_.add(launch, groups);
}

ActiveLaunch* Chip::advance(Tick until, bool more_launches_wait) {
  if (dispatcher_.is_idle()) return nullptr;
  turns_->begin_alone();
  run_events(until, more_launches_wait);
  if (turns_->wants_helpers() && !dispatcher_.has_ended_launch())
    turns_->with_helpers([&] { run_events(until, more_launches_wait); });
  if (!dispatcher_.has_ended_launch()) return nullptr;
  ActiveLaunch& ended = dispatcher_.take_ended();
  std::exchange(ended.traces, nullptr)->hand_in_counts();
  traces_.erase(&ended);
  return &ended;
}

// It also returns when helpers are wanted.
void Chip::run_events(Tick until, bool more_launches_wait) {
  while (!dispatcher_.has_ended_launch()) {
    Event* event = sequencer_.run_waves(until, dispatcher_, turns_->wants_helpers());
    if (event == nullptr) return;
    if (event == &dispatcher_) {
      dispatcher_.dispatch(more_launches_wait);
    } else {
      dispatcher_.retire(static_cast<Wave&>(*event));
    }
  }
}

void Chip::invalidate_writes_of(const ActiveLaunch& launch) {
  std::vector<std::uint64_t> done;  // The first addresses of buffers.
  for (const TimedOp& op : launch.code->ops) {
    if (op.memory == nullptr || op.memory->kind == program::AccessKind::load) continue;
    const auto range = launch.range_of(launch.tally.memory[op.memory_index].object);
    if (!range || std::ranges::count(done, range->first) != 0) continue;
    done.push_back(range->first);
    memory_.caches.invalidate_incoherent(*range);
  }
}

}  // namespace clscope::sim::timing
