#include "sim/timing/chip.h"

namespace clscope::sim::timing {
namespace {

std::deque<ComputeUnit> make_compute_units(const arch::Device& device, MemorySystem& memory,
                                           Server& gds, Coalescer& coalescer) {
  std::deque<ComputeUnit> cus;
  for (std::uint32_t number = 0; number < device.compute_units; ++number)
    cus.emplace_back(device, number, memory, gds, coalescer);
  return cus;
}

}  // namespace

Chip::Chip(const arch::Device& device)
    : device_(device),
      memory_(device),
      compute_units_(make_compute_units(device, memory_, gds_, coalescer_)),
      sequencer_(device, events_),
      dispatcher_(device, compute_units_, events_) {}

void Chip::reset(Tick time) {
  dispatcher_.reset();
  events_.restart(time);
}

void Chip::drop_launches() { reset(events_.now()); }

void Chip::start(ActiveLaunch& launch, GroupSource& groups, Tick time) {
  // On an idle chip, where groups go does not depend on the launches before.
  if (dispatcher_.is_idle()) reset(time);
  memory_.caches.start_launch();
  // The host may have written these since the last launch.
  for (const AddressRange& range : launch.cached_host_memory) memory_.caches.invalidate_all(range);
  launch.start = time;
  launch.first_dispatch = launch.end =
      time + nanoseconds(device_, device_.dispatch.launch_ns) / kClock * kClock;
  dispatcher_.add(launch, groups);
}

ActiveLaunch* Chip::advance(Tick until, bool more_launches_wait) {
  if (dispatcher_.is_idle()) return nullptr;
  while (!dispatcher_.has_ended_launch()) {
    Event* event = events_.pop(until);
    if (event == nullptr) return nullptr;
    if (event == &dispatcher_) {
      dispatcher_.dispatch(more_launches_wait);
    } else if (Wave& wave = static_cast<Wave&>(*event); wave.has_finished()) {
      dispatcher_.retire(wave);
    } else {
      sequencer_.run(wave);
    }
  }
  return &dispatcher_.take_ended();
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
