#include "sim/timing/dispatcher.h"

#include <utility>

#include "sim/timing/trace/group_trace.h"
#include "sim/timing/trace/launch_traces.h"

namespace clscope::sim::timing {
namespace {

// How often the dispatcher looks at a launch that is still paying its fixed cost.
constexpr Tick kPollInterval = 4 * kClock;

}  // namespace

Dispatcher::Dispatcher(const arch::Device& device, std::deque<ComputeUnit>& compute_units,
                       EventQueue& events)
    : device_(device),
      events_(events),
      wave_interval_(kClock / device.dispatch.waves_per_clock),
      group_interval_(kClock / device.dispatch.groups_per_clock) {
  for (std::uint32_t number = 0; number < device.group_processors(); ++number) {
    std::vector<ComputeUnit*> cus(device.cus_per_group());
    for (std::size_t i = 0; i < cus.size(); ++i) cus[i] = &compute_units[number * cus.size() + i];
    processors_.emplace_back(device, number, std::move(cus));
  }
}

// Groups that all meet at one barrier must all be resident, so once the first has started, nothing
// else may take their room.
bool Dispatcher::Entry::needs_whole_chip() const {
  return groups->needs_whole_chip() ||
         (launch->kernel().syncs_all_groups && launch->tally.groups > 0 && groups->has_more());
}

void Dispatcher::add(ActiveLaunch& launch, GroupSource& groups) {
  launches_.push_back({&launch, &groups});
  wake_at(launch.first_dispatch);
}

void Dispatcher::wake_at(Tick time) {
  if (!std::exchange(is_in_event_queue_, true)) events_.push(*this, std::max(time, free_));
}

void Dispatcher::dispatch(bool more_launches_wait) {
  is_in_event_queue_ = false;
  const Tick now = events_.now();
  const bool is_chip_taken = std::ranges::any_of(launches_, &Entry::needs_whole_chip);
  bool must_poll = false;
  for (std::size_t tried = 0; tried < launches_.size(); ++tried) {
    const Entry& entry = launches_[next_launch_++ % launches_.size()];
    ActiveLaunch& launch = *entry.launch;
    if (!entry.has_more()) {
      if (launch.tally.resident.count() == 0) ended_ = &launch;
      continue;
    }
    if (is_chip_taken && !entry.needs_whole_chip()) continue;
    if (launch.first_dispatch > now) {
      must_poll = true;
    } else if (GroupProcessor* processor = reserve_room(launch)) {
      const bool is_alone = launches_.size() == 1 && !more_launches_wait;
      start_group(launch, entry.groups->next_group(now, is_alone), *processor);
      wake_at(now);
      return;
    }
  }
  // Otherwise only the end of a wave can make room, and that wakes the dispatcher.
  if (must_poll) wake_at(now + kPollInterval);
}

// Null when the chip is full.
GroupProcessor* Dispatcher::reserve_room(const ActiveLaunch& launch) {
  GroupProcessor::Shares needed = GroupProcessor::shares_of_one_wave(device_, launch.occupancy);
  for (std::uint64_t& share : needed) share *= launch.occupancy.waves_per_group;
  for (std::size_t left = processors_.size(); left > 0; --left) {
    GroupProcessor& processor = processors_[next_processor_];
    if (++next_processor_ == processors_.size()) next_processor_ = 0;
    if (processor.try_reserve(needed)) return &processor;
  }
  return nullptr;
}

void Dispatcher::start_group(ActiveLaunch& launch, std::uint64_t number,
                             GroupProcessor& processor) {
  const Tick now = events_.now();
  ResidentGroup& group = processor.add_group();
  group.number = number;
  group.started = now;
  group.trace = &launch.traces->start_group(number);
  group.waves = group.resident_waves = group.trace->wave_count;
  group.barrier.reset(group.waves, device_.alu.barrier_clocks * kClock);
  ++launch.tally.groups;
  launch.tally.waves += group.waves;
  launch.tally.resident.add(now, group.waves);
  if (launch.details) launch.details->group_started(group.processor, now);

  free_ = std::max(free_, now);
  for (std::uint32_t index = 0; index < group.waves; ++index) {
    Wave& wave = processor.add_wave();
    wave.start(launch, group, index, free_ + static_cast<Tick>(index * wave_interval_));
    wave.start_order = ++waves_started_;
    wave.traced_as = launch.details
                         ? launch.details->trace_wave(group.processor, wave.simd->number, number)
                         : program::kNone;
    wave.is_recorded = wave.traced_as != program::kNone;
    launch.tally.ops[TimedKernel::kWaveStart].elapsed += wave.time - now;
    events_.push(wave, wave.time);
  }
  double whole_ticks = 0;
  fraction_ =
      std::modf(fraction_ + std::max(group.waves * wave_interval_, group_interval_), &whole_ticks);
  free_ += static_cast<Tick>(whole_ticks);
}

void Dispatcher::retire(Wave& wave) {
  ActiveLaunch& launch = *wave.launch;
  launch.end = std::max(launch.end, wave.time);
  launch.tally.resident.add(events_.now(), -1);
  if (launch.details) launch.details->wave_ended(wave.group->processor, wave.time);
  const Entry& entry = *std::ranges::find(launches_, &launch, &Entry::launch);
  entry.groups->note_ended_wave(wave.group->number, wave.time - wave.group->started);
  processors_[wave.group->processor].remove(wave);
  if (wave.group->resident_waves == 0) launch.traces->end_group(*wave.group->trace);
  if (launch.tally.resident.count() == 0 && !entry.has_more()) ended_ = &launch;
  wake_at(events_.now());
}

ActiveLaunch& Dispatcher::take_ended() {
  std::erase_if(launches_, [&](const Entry& entry) { return entry.launch == ended_; });
  wake_at(events_.now());
  return *std::exchange(ended_, nullptr);
}

std::vector<const Wave*> Dispatcher::unfinished_waves(const ActiveLaunch& launch) const {
  std::vector<const Wave*> waves;
  for (const GroupProcessor& processor : processors_) processor.add_unfinished_waves(launch, waves);
  return waves;
}

void Dispatcher::reset() {
  for (GroupProcessor& processor : processors_) processor.reset();
  fraction_ = 0;
  next_processor_ = 0;
  launches_.clear();
  next_launch_ = 0;
  ended_ = nullptr;
  is_in_event_queue_ = false;
}

}  // namespace clscope::sim::timing
