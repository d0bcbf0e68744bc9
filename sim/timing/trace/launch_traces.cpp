#include "sim/timing/trace/launch_traces.h"

#include <stdexcept>

#include "sim/timing/trace/tracer.h"
#include "sim/timing/trace/turn_queue.h"
#include "support/host.h"

namespace clscope::sim::timing {
namespace {

using Turn = GroupTrace::Turn;

// One turn of each resident group writes about so many words between them. A wave holds up to three
// turns' worth: the one that it is going through, the next, and the one that is being written.
constexpr std::size_t kWordsOfAllTurns = 1 << 18;
constexpr std::size_t kLeastTurnWords = 192;
constexpr std::size_t kMostTurnWords = 2048;
// Of the local and private memory of the groups that are executed before they start.
constexpr std::uint64_t kMostBytesAhead = 4 << 20;

std::uint64_t resident_groups(const ActiveLaunch& launch) {
  return std::clamp<std::uint64_t>(launch.execution.group_count(), 1,
                                   launch.occupancy.resident_groups);
}

std::size_t most_groups_ahead(const ActiveLaunch& launch) {
  if (launch.launch.host_threads == 1) return 0;
  const std::uint64_t bytes =
      launch.execution.local_bytes_per_group() +
      std::uint64_t{launch.kernel().private_bytes} * kLanes * launch.occupancy.waves_per_group;
  return std::min(resident_groups(launch) / 2 + 1, kMostBytesAhead / (bytes + 1));
}

}  // namespace

LaunchTraces::LaunchTraces(const arch::Device& device, ActiveLaunch& launch,
                           const GroupSource& source, TurnQueue& turns)
    : device_(device),
      launch_(launch),
      source_(source),
      turns_(turns),
      is_in_lock_step_(launch.code->dependences.on_wave_order || source.repeats_groups()),
      takes_turns_early_(!is_in_lock_step_ && !launch.code->dependences.on_own_writes),
      turn_words_(std::clamp<std::size_t>(
          kWordsOfAllTurns / (resident_groups(launch) * launch.occupancy.waves_per_group),
          kLeastTurnWords, kMostTurnWords)),
      most_ahead_(takes_turns_early_ ? most_groups_ahead(launch) : 0),
      batch_(std::clamp<std::size_t>(resident_groups(launch) / 8, 1, 32)),
      tracers_(TurnQueue::kMostThreads) {}

LaunchTraces::~LaunchTraces() {
  for (const std::unique_ptr<GroupTrace>& group : groups_) turns_.cancel(*group);
  for (const std::unique_ptr<GroupTrace>& group : groups_) {
    if (group->execution && group->execution->is_watched())
      tracers_[0]->stepper().stop_watching(*group->execution);
  }
}

unsigned LaunchTraces::host_threads() const {
  return launch_.launch.host_threads != 0 ? launch_.launch.host_threads : support::host_cores();
}

Tracer& LaunchTraces::tracer_of(unsigned thread) {
  if (!tracers_[thread]) tracers_[thread] = std::make_unique<Tracer>(device_, launch_);
  return *tracers_[thread];
}

GroupTrace& LaunchTraces::make_group(std::uint64_t number) {
  if (spare_groups_.empty()) {
    GroupTrace& fresh = *groups_.emplace_back(std::make_unique<GroupTrace>());
    fresh.launch = this;
    fresh.inputs.resize(launch_.execution.waves_per_group());
    if (!is_in_lock_step_) fresh.outputs.resize(fresh.inputs.size());
    spare_groups_.push_back(&fresh);
  }
  GroupTrace& group = *spare_groups_.back();
  spare_groups_.pop_back();
  group.number = number % launch_.execution.group_count();
  group.wave_count = launch_.execution.waves_of(group.number);
  group.turns = 0;
  if (is_in_lock_step_) {
    Stepper& stepper = tracer_of(0).stepper();
    group.execution = stepper.start(group.number);
    stepper.watch(*group.execution);
  } else if (takes_turns_early_) {
    ask_for_turn(group);
  }
  return group;
}

GroupTrace& LaunchTraces::start_group(std::uint64_t number) {
  if (ahead_.empty()) {
    ahead_.push_back(&make_group(number));
  } else if (ahead_.front()->number != number) {
    throw std::logic_error("a group was executed for timing, and then left out");
  }
  while (ahead_.size() <= most_ahead_) {
    const std::optional<std::uint64_t> next = source_.sure_to_follow(ahead_.back()->number);
    if (!next) break;
    ahead_.push_back(&make_group(*next));
  }
  GroupTrace& group = *ahead_.front();
  ahead_.pop_front();
  return group;
}

// Only the group of an abandoned launch can still have a turn, or traces that were not read. No
// group starts after that one.
void LaunchTraces::end_group(GroupTrace& group) {
  turns_.cancel(group);
  if (group.execution) {
    Stepper& stepper = tracer_of(0).stepper();
    stepper.stop_watching(*group.execution);
    stepper.recycle(std::move(group.execution));
  }
  spare_groups_.push_back(&group);
}

void LaunchTraces::take_turn(GroupTrace& group, unsigned thread) {
  tracer_of(thread).take_turn(group, turn_words_);
}

void LaunchTraces::ask_for_turn(GroupTrace& group) {
  for (unsigned wave = 0; wave < group.wave_count; ++wave)
    group.outputs[wave].is_wanted = group.inputs[wave].next.size() < turn_words_ * 3 / 2;
  ++group.turns;
  if (takes_turns_early_) return turns_.add(group, batch_);
  take_turn(group, 0);
  group.turn = Turn::done;
}

void LaunchTraces::collect_turn(GroupTrace& group) {
  turns_.complete(group);
  group.turn.store(Turn::none, std::memory_order_relaxed);
  for (unsigned wave = 0; wave < group.wave_count; ++wave)
    __builtin_prefetch(&group.outputs[wave], 1);
  if (group.failure) std::rethrow_exception(group.failure);
  for (unsigned wave = 0; wave < group.wave_count; ++wave) {
    Trace& written = group.outputs[wave].trace;
    Trace& next = group.inputs[wave].next;
    if (written.empty()) continue;
    written.prefetch();
    if (next.empty()) {
      std::swap(next, written);
    } else {
      next.add_all(written);
      written.clear();
    }
  }
  if (group.execution) look_at(group, group.steps);
}

void LaunchTraces::look_at(GroupTrace& group, std::uint32_t steps) {
  Stepper& stepper = tracer_of(0).stepper();
  SteppedGroup& execution = *group.execution;
  if (!execution.is_watched()) stepper.watch(execution);
  const bool is_stopped = stepper.is_stopped();
  if (!is_in_lock_step_ && (is_stopped || stepper.looks_closely(execution, steps)))
    complete_turns();
  stepper.look_at(execution, steps, is_stopped);
  if (execution.is_finished()) stepper.recycle(std::move(group.execution));
  launch_.is_abandoned = launch_.execution.abandoned();
}

void LaunchTraces::refill(Wave& wave) {
  GroupTrace& group = *wave.group->trace;
  GroupTrace::Input& input = group.inputs[wave.index_in_group];
  input.current.clear();
  if (is_in_lock_step_) {
    tracer_of(0).trace_block(group, wave.index_in_group, input.current);
    look_at(group, 1);
  } else {
    // One long block has made it so large, and most do not.
    if (input.current.capacity() > 4 * turn_words_) input.current = {};
    while (input.next.empty()) {
      if (group.turn == Turn::none) ask_for_turn(group);
      collect_turn(group);
    }
    std::swap(input.current, input.next);
    if (takes_turns_early_ && group.turn == Turn::none && group.execution) ask_for_turn(group);
  }
  wave.trace = {input.current.begin()};
  wave.trace_end = input.current.end();
}

const Trace& LaunchTraces::resolve(Wave& wave, const TimedOp& op) {
  return tracer_of(0).resolve(wave, op);
}

void LaunchTraces::complete_turns() {
  for (const std::unique_ptr<GroupTrace>& group : groups_) {
    if (group->turn != Turn::none) turns_.complete(*group);
  }
}

void LaunchTraces::hand_in_counts() {
  complete_turns();
  for (const std::unique_ptr<Tracer>& tracer : tracers_) {
    if (tracer) tracer->hand_in_counts();
  }
}

}  // namespace clscope::sim::timing
