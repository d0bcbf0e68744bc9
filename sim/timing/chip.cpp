#include "sim/timing/chip.h"

#include <utility>

namespace clscope::sim::timing {
namespace {

using Kind = Step::Kind;

// A wave may run this far ahead of the clock, which saves an event for most instructions.
constexpr Tick kSlack = 24 * kClock;
constexpr std::size_t kMostSpans = 4000;

void record_span(Wave& wave, Tick from, Cause cause, std::uint32_t line) {
  Run& run = *wave.run;
  const std::uint64_t start = (from - run.start) / kClock;
  const std::uint64_t end = (wave.time - run.start) / kClock;
  if (start == end || run.spans.size() == kMostSpans) return;
  if (wave.last_span != program::kNone) {
    WaveSpan& last = run.spans[wave.last_span];
    if (last.cause == cause) {
      last.end = end;
      return;
    }
  }
  wave.last_span = run.spans.size();
  run.spans.push_back(
      {wave.watched, wave.simd->number, wave.group->number, start, end, cause, line});
}

// Moves the wave's time on. Only waves of the first unit are watched, and only for details.
void spend(Wave& wave, Tick until, Cause cause, std::uint32_t line) {
  const Tick from = std::exchange(wave.time, until);
  if (wave.watched != program::kNone) [[unlikely]]
    record_span(wave, from, cause, line);
}

void wait_for(Wave& wave, const Pending& pending) {
  if (pending.done <= wave.time) return;
  const Tick stall = pending.done - wave.time;
  const Tick contended = std::min(stall, static_cast<Tick>(stall * pending.contended));
  StepTally& tally = wave.run->steps[pending.step];
  tally.waited += stall - contended;
  tally.contended += contended;
  wave.turn.used = 0;
  const Step& step = wave.run->code->steps[pending.step];
  const bool is_watched = wave.watched != program::kNone;
  spend(wave, pending.done, is_watched ? cause_of(step, pending.contended > 0.5) : Cause::alu,
        step.line);
}

void wait(Wave& wave, program::WaitCounts counts) {
  constexpr std::uint8_t kAny = program::WaitCounts::kAny;
  if (counts.vector_loads != kAny) wait_for(wave, wave.loads.all_but(counts.vector_loads));
  if (counts.vector_stores != kAny) wait_for(wave, wave.stores.all_but(counts.vector_stores));
  wait_for(wave, wave.lds.all_but(std::min(counts.lds, counts.lds_and_scalar)));
  if (counts.scalar == 0 || counts.lds_and_scalar == 0) wait_for(wave, wave.scalar);
}

}  // namespace

Chip::Chip(const arch::Device& device)
    : device_(device),
      memory_(device),
      load_store_(device, memory_),
      dispatcher_(device),
      wave_interval_(clocks(1 / device.dispatch.waves_per_clock)),
      may_skip_half_(device.core == arch::Core::rdna && device.wave_size == 64),
      gates_(device.compute_units) {}

void Chip::start(Run& run, Tick time) {
  if (runs_.empty()) {
    dispatcher_.reset();
    events_.restart(time);
    dispatch_is_due_ = false;
    next_run_ = 0;
  }
  memory_.start_launch();
  run.start = time;
  run.first_dispatch = run.end =
      time + nanoseconds(device_, device_.dispatch.launch_ns) / kClock * kClock;
  runs_.push_back(&run);
  wake_dispatcher(run.first_dispatch);
}

void Chip::drop_all() {
  runs_.clear();
  ended_ = nullptr;
  gates_.assign(gates_.size(), {});
  dispatcher_.reset();
  events_.restart(now());
}

void Chip::wake_dispatcher(Tick time) {
  if (!std::exchange(dispatch_is_due_, true))
    events_.push(dispatch_event_, std::max(time, dispatcher_free_));
}

// Launches take turns. One that is being sampled has the dispatcher to itself, and so has one
// whose groups must all be resident.
void Chip::dispatch() {
  dispatch_is_due_ = false;
  const auto reserves = [](const Run* run) {
    return run->sampler.is_sampling() ||
           (run->kernel().syncs_all_groups && run->groups > 0 && run->sampler.has_more());
  };
  const bool is_reserved = std::ranges::any_of(runs_, reserves);
  bool is_awaited = false;
  for (std::size_t tried = 0; tried < runs_.size(); ++tried) {
    Run& run = *runs_[next_run_++ % runs_.size()];
    if (!run.sampler.has_more() || run.execution.abandoned()) {
      if (run.resident_waves == 0) ended_ = &run;
      continue;
    }
    if (is_reserved && !reserves(&run)) continue;
    if (run.first_dispatch > now()) {
      is_awaited = true;
    } else if (const auto unit = dispatcher_.place_group(run)) {
      start_group(run, *unit);
      wake_dispatcher(now());
      return;
    }
  }
  if (is_awaited) wake_dispatcher(now() + 4 * kClock);
}

void Chip::start_group(Run& run, std::uint32_t unit) {
  Group& group = dispatcher_.new_group(unit);
  group.number =
      run.sampler.next_group(now(), runs_.size() == 1 && !expects_company_, memory_, dispatcher_);
  group.run = run.execution.start_group(group.number);
  group.waves = group.unfinished = group.resident = group.run->wave_count();
  ++run.groups;
  run.waves += group.waves;
  run.add_resident_waves(now(), group.waves);
  if (run.options.details && run.unit_uses[unit].groups++ == 0)
    run.unit_uses[unit].start = (now() - run.start) / kClock;
  dispatcher_free_ = std::max(dispatcher_free_, now());
  for (std::uint32_t index = 0; index < group.waves; ++index) {
    Wave& wave = dispatcher_.new_wave(unit);
    wave.time = dispatcher_free_;
    wave.step = run.code->steps.data();
    wave.visit = nullptr;
    wave.run = &run;
    wave.group = &group;
    wave.index = index;
    wave.watched = run.options.details && unit == 0 && run.spans.size() < kMostSpans
                       ? run.watched_waves++
                       : program::kNone;
    wave.last_span = program::kNone;
    wave.age = ++waves_started_;
    wave.is_computing = false;
    wave.turn = {};
    wave.scalar = {};
    wave.lds.clear();
    wave.loads.clear();
    wave.stores.clear();
    run.steps[0].elapsed += wave.time - now();
    dispatcher_free_ += wave_interval_;
    events_.push(wave, wave.time);
  }
}

// A step takes its own length, or as long as the work that is ahead of it on a unit, and its own.
// Gives whether that is settled: otherwise the wave is due again when the step should end.
bool Chip::compute(Wave& wave, const Step& step, StepTally& tally) {
  Simd& simd = *wave.simd;
  const Tick alone = wave.time + step.length;
  Tick& done = wave.computed;
  bool is_shared = wave.is_computing;
  if (!wave.is_computing) {
    done = alone;
    if (step.vector != 0) {
      const std::uint64_t lanes = wave.visit->lanes;
      const bool skips_half = may_skip_half_ && (lanes >> 32 == 0 || lanes << 32 == 0);
      is_shared = simd.vector.take(wave.time, step.vector >> (skips_half ? 1 : 0), wave.turn);
      if (step.side != 0)
        done = std::max(done, simd.side.take(wave.time, step.side >> (skips_half ? 1 : 0)));
    }
    if (step.scalar != 0) done = std::max(done, simd.scalar->take(wave.time, step.scalar));
  }
  if (step.vector != 0) done = std::max(done, wave.turn.end);
  wave.is_computing = is_shared && done > now() + kSlack;
  if (wave.is_computing) {
    events_.push(wave, done);
    return false;
  }
  tally.waited += done - alone;
  spend(wave, done, cause_of(step, false), step.line);
  return true;
}

void Chip::branch(Wave& wave, const Step& step, StepTally& tally) const {
  const bool is_taken =
      !wave.has_branched && step.operand != program::kNone && step.operand == wave.visit->next;
  const Tick taken = std::max<Tick>(device_.alu.branch_clocks * kClock, step.length);
  wave.has_branched |= is_taken;
  tally.waited += is_taken ? taken - step.length : 0;
  spend(wave, wave.time + (is_taken ? taken : step.length), Cause::branch, step.line);
}

void Chip::access(Wave& wave, const Step& step) {
  const bool is_vliw = device_.core == arch::Core::terascale;
  spend(wave, wave.time + step.length, Cause::alu, step.line);
  if (step.kind == Kind::constants) {
    wait_for(wave, load_store_.constants(wave, step));
  } else if (step.kind == Kind::scalar_memory) {
    const Pending pending = load_store_.scalar_memory(wave, step);
    if (pending.done > wave.scalar.done) wave.scalar = pending;
  } else if (step.kind == Kind::lds && is_vliw && step.vector != 0) {
    wait_for(wave, load_store_.lds(wave, step));
  } else if (step.kind == Kind::lds) {
    const Tick issued = wave.time;
    const Pending pending = load_store_.lds(wave, step);
    if (!step.joins_previous) wait_for(wave, wave.lds.for_room());
    wave.lds.add(issued, pending, step.joins_previous);
  } else {
    const bool returns =
        step.memory->kind == program::AccessKind::load || step.memory->returns_value;
    WaitCounter<64>& counter =
        returns || device_.core == arch::Core::gcn ? wave.loads : wave.stores;
    const Tick issued = wave.time;
    const Pending pending = load_store_.vector_memory(wave, step);
    wait_for(wave, counter.for_room());
    counter.add(issued, pending);
  }
}

void Chip::call_next(Gate& gate) {
  gate.next = nullptr;
  if (gate.waiting.empty()) return;
  std::ranges::pop_heap(gate.waiting, std::greater{}, &Wave::age);
  gate.next = gate.waiting.back();
  gate.waiting.pop_back();
  events_.push(*gate.next, std::max(gate.next->time, memory_.room_for_miss(gate.next->simd->cu)));
}

// Gives whether the load was issued. If not, the wave is due again when its turn comes.
bool Chip::load(Wave& wave, const Step& step) {
  Gate& gate = gates_[wave.simd->cu];
  if (gate.next == &wave) {
    wait_for(wave, {now(), static_cast<std::uint32_t>(&step - wave.run->code->steps.data()), 1});
    access(wave, step);
    call_next(gate);
    return true;
  }
  if (gate.next == nullptr && memory_.room_for_miss(wave.simd->cu) <= wave.time) {
    access(wave, step);
    return true;
  }
  gate.waiting.push_back(&wave);
  std::ranges::push_heap(gate.waiting, std::greater{}, &Wave::age);
  if (gate.next == nullptr) call_next(gate);
  return false;
}

void Chip::enter_block(Wave& wave) {
  Run& run = *wave.run;
  const BlockVisit& visit = wave.group->run->step(wave.index);
  const TimedBlock& block = run.code->blocks[visit.block];
  ++run.blocks[visit.block].waves;
  run.blocks[visit.block].lanes += std::popcount(visit.lanes);
  run.instructions += block.instructions;

  wave.visit = &visit;
  wave.step = &run.code->steps[block.first_step];
  wave.has_branched = false;
  for (LdsRead& read : wave.lds_reads) read.shape.lanes = 0;
}

void Chip::release_barrier(Group& group, Tick time) {
  for (const Wave* wave : group.at_barrier) time = std::max(time, wave->time);
  if (group.waves > 1) time += device_.alu.barrier_clocks * kClock;
  for (Wave* wave : group.at_barrier) {
    StepTally& tally = wave->run->steps[wave->step - wave->run->code->steps.data()];
    ++tally.runs;
    tally.elapsed += time - wave->time;
    tally.waited += time - wave->time;
    wave->turn.used = 0;
    spend(*wave, time, Cause::barrier, wave->step->line);
    wave->step = &wave->run->code->steps[TimedKernel::kNextBlock];
    events_.push(*wave, time);
  }
  group.at_barrier.clear();
}

// Gives whether the wave goes straight on.
bool Chip::leave_block(Wave& wave, const Step& step) {
  Group& group = *wave.group;
  Run& run = *wave.run;
  if ((wave.visit != nullptr && wave.visit->next == program::kNone) || run.execution.abandoned()) {
    // A wave keeps its slot until its stores have landed.
    const Tick from = wave.time;
    wait(wave, {0, 0, 0});
    StepTally& tally = run.steps[&step - run.code->steps.data()];
    ++tally.runs;
    tally.elapsed += wave.time - from;
    wave.step = nullptr;
    events_.push(wave, wave.time);
    if (--group.unfinished == group.at_barrier.size()) release_barrier(group, from);
    return false;
  }
  if (step.exit == program::Exit::barrier) {
    group.at_barrier.push_back(&wave);
    if (group.at_barrier.size() == group.unfinished) release_barrier(group, wave.time);
    return false;
  }
  ++run.steps[&step - run.code->steps.data()].runs;
  // A loop of no instructions must still let others have their turn.
  if (step.instruction == program::kNone && step.block != program::kNone &&
      wave.visit->next <= step.block)
    wave.time += kClock;
  enter_block(wave);
  return true;
}

void Chip::resume(Wave& wave) {
  const Tick horizon = now() + kSlack;
  const Step* const steps = wave.run->code->steps.data();
  StepTally* const tallies = wave.run->steps.data();
  for (;;) {
    const Step& step = *wave.step;
    const Tick from = wave.time;
    if (from > horizon && step.kind > Kind::branch) {
      events_.push(wave, from);
      return;
    }
    StepTally& tally = tallies[&step - steps];
    switch (step.kind) {
      case Kind::leave:
        if (leave_block(wave, step)) continue;
        return;
      case Kind::compute:
        if (!compute(wave, step, tally)) return;
        break;
      case Kind::branch: branch(wave, step, tally); break;
      case Kind::wait:
        spend(wave, from + step.length, Cause::alu, step.line);
        wait(wave, step.wait);
        break;
      case Kind::vector_memory:
        if (step.memory->kind == program::AccessKind::load) {
          if (!load(wave, step)) return;
          break;
        }
        [[fallthrough]];
      default: access(wave, step); break;
    }
    ++tally.runs;
    tally.elapsed += wave.time - from;
    ++wave.step;
  }
}

void Chip::retire(Wave& wave) {
  Run& run = *wave.run;
  run.end = std::max(run.end, wave.time);
  run.add_resident_waves(now(), -1);
  if (run.options.details) run.unit_uses[wave.group->unit].end = (wave.time - run.start) / kClock;
  dispatcher_.remove(wave);
  if (run.resident_waves == 0 && (!run.sampler.has_more() || run.execution.abandoned()))
    ended_ = &run;
  wake_dispatcher(now());
}

Run* Chip::advance(Tick until, bool expects_company) {
  expects_company_ = expects_company;
  while (ended_ == nullptr) {
    Event* event = runs_.empty() ? nullptr : events_.pop(until);
    if (event == nullptr) return nullptr;
    if (event == &dispatch_event_) {
      dispatch();
    } else if (Wave& wave = static_cast<Wave&>(*event); wave.step != nullptr) {
      resume(wave);
    } else {
      retire(wave);
    }
  }
  std::erase(runs_, ended_);
  wake_dispatcher(now());
  return std::exchange(ended_, nullptr);
}

}  // namespace clscope::sim::timing
