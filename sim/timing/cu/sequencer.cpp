#include "sim/timing/cu/sequencer.h"

#include "sim/timing/cu/compute_unit.h"
#include "sim/timing/trace/launch_traces.h"

namespace clscope::sim::timing {
namespace {

using Kind = TimedOp::Kind;

// A wave may run this far ahead of the chip's clock, which saves an event for most ops.
constexpr Tick kRunAhead = 24 * kClock;

// What a memory instruction or a wait takes before its unit has it.
void take_issue_slot(Wave& wave, const TimedOp& op) {
  wave.advance_to(wave.time + op.length, Cause::alu, op.site);
}

program::WaitCounts counts_to_wait_for(Wave& wave, const TimedOp& op) {
  program::WaitCounts counts = op.wait;
  if (op.operand != program::kNone) [[unlikely]]
    counts.vector_loads = wave.batched_loads >= op.operand ? 0 : program::WaitCounts::kAny;
  if (counts.vector_loads != program::WaitCounts::kAny) wave.batched_loads = 0;
  return counts;
}

}  // namespace

Sequencer::Sequencer(const arch::Device& device, EventQueue& events)
    : events_(events),
      branch_unit_(device),
      skips_idle_half_(device.rules().issue.skips_idle_half_wave && device.wave_size == 64),
      stores_count_as_loads_(device.rules().memory.stores_count_as_loads) {}

Event* Sequencer::run_waves(Tick until, const Event& other, const bool& must_pause) {
  while (!must_pause) {
    Event* const event = events_.pop(until);
    if (event == nullptr || event == &other || static_cast<Wave*>(event)->has_finished())
      return event;
    if (const Event* next = events_.peek(); next != nullptr) Wave::prefetch(next);
    run(static_cast<Wave&>(*event));
  }
  return nullptr;
}

[[gnu::always_inline]] inline void Sequencer::run(Wave& wave) {
  const Tick horizon = events_.now() + kRunAhead;
  __builtin_prefetch(wave.trace.next);
  const TimedOp* const ops = wave.launch->code->ops.data();
  OpTally* const tallies = wave.launch->tally.ops.data();
  for (;;) {
    const TimedOp& op = *wave.op;
    const Tick from = wave.time;
    if (from > horizon && op.uses_shared_hardware()) {
      events_.push(wave, from);
      return;
    }
    OpTally& tally = tallies[&op - ops];
    const TimedOp* next = &op + 1;
    switch (op.kind) {
      case Kind::block_end:
        if (end_block(wave, op, tally)) continue;
        return;
      case Kind::alu:
        if (!issue_alu(wave, op, tally)) return;
        break;
      case Kind::fetch: wave.wait_for(wave.simd->cu->instruction_cache.fetch(wave, op)); break;
      case Kind::index_loop:
        if (branch_unit_.repeats_index_loop(wave, op, tally)) next = ops + op.loop_start;
        break;
      case Kind::branch: branch_unit_.execute(wave, op, tally); break;
      case Kind::wait:
        take_issue_slot(wave, op);
        wave.wait_for(counts_to_wait_for(wave, op));
        break;
      case Kind::vector_memory:
        if (op.memory->kind != program::AccessKind::load) {
          issue_vector_memory(wave, op);
        } else if (!issue_load(wave, op)) {
          return;
        }
        break;
      case Kind::lds: issue_lds(wave, op); break;
      case Kind::scalar_memory:
      case Kind::constants: issue_scalar_memory(wave, op); break;
    }
    ++tally.runs;
    tally.elapsed += wave.time - from;
    wave.op = next;
  }
}

// The op ends when it has had its own length, and every ALU that it needs has done its work. While
// other waves are at the vector ALU that end can still move, so the wave comes back to look.
[[gnu::always_inline]] inline bool Sequencer::issue_alu(Wave& wave, const TimedOp& op,
                                                        OpTally& tally) {
  Simd& simd = *wave.simd;
  const Tick end_if_alone = wave.time + op.length;
  Tick& end = wave.alu_op_end;
  bool is_contended = wave.is_waiting_for_alu;
  if (!wave.is_waiting_for_alu) {
    end = end_if_alone;
    if (op.vector_busy != 0) {
      const unsigned halvings = skips_idle_half_ && wave.has_idle_half ? 1 : 0;
      is_contended = simd.vector_alu.take(wave.time, op.vector_busy >> halvings, wave.alu_claim);
      if (op.transcendental_busy != 0) {
        end = std::max(
            end, simd.transcendental_unit.take(wave.time, op.transcendental_busy >> halvings));
      }
    }
    if (op.scalar_busy != 0) end = std::max(end, simd.scalar_alu->take(wave.time, op.scalar_busy));
  }
  if (op.vector_busy != 0) end = std::max(end, simd.vector_alu.end_of(wave.alu_claim));
  wave.is_waiting_for_alu = is_contended && end > events_.now() + kRunAhead;
  if (wave.is_waiting_for_alu) {
    events_.push(wave, end);
    return false;
  }
  tally.waited += end - end_if_alone;
  wave.advance_to(end, cause_of(op, false), op.site);
  return true;
}

[[gnu::always_inline]] inline bool Sequencer::issue_load(Wave& wave, const TimedOp& op) {
  MshrQueue& queue = wave.simd->cu->mshr_queue;
  if (queue.has_called(wave)) {
    if (queue.gives_way(wave, events_)) return false;
    wave.wait_for(
        PendingAccess{.done = events_.now(), .op = wave.launch->index_of(op), .contended = 1});
    issue_vector_memory(wave, op);
    queue.call_next(events_);
    return true;
  }
  if (queue.can_pass(wave)) {
    issue_vector_memory(wave, op);
    return true;
  }
  queue.join(wave, events_);
  return false;
}

void Sequencer::issue_vector_memory(Wave& wave, const TimedOp& op) const {
  take_issue_slot(wave, op);
  const bool returns_data =
      op.memory->kind == program::AccessKind::load || op.memory->returns_value;
  auto& counter = returns_data || stores_count_as_loads_ ? wave.load_counter : wave.store_counter;
  wave.batched_loads += returns_data ? 1 : 0;
  const Tick issued = wave.time;
  const PendingAccess access = wave.simd->cu->load_store.execute(wave, op);
  wave.wait_for(counter.until_room());
  counter.add(issued, access);
}

[[gnu::always_inline]] inline void Sequencer::issue_lds(Wave& wave, const TimedOp& op) {
  take_issue_slot(wave, op);
  const Tick issued = wave.time;
  const PendingAccess access = wave.simd->cu->lds.execute(wave, op);
  const bool is_part_of_bundle = op.vector_busy != 0;
  if (is_part_of_bundle) return wave.wait_for(access);
  if (!op.continues_instruction) wave.wait_for(wave.lds_counter.until_room());
  wave.lds_counter.add(issued, access, op.continues_instruction);
}

[[gnu::always_inline]] inline void Sequencer::issue_scalar_memory(Wave& wave, const TimedOp& op) {
  take_issue_slot(wave, op);
  ScalarMemoryUnit& unit = wave.simd->cu->scalar_memory;
  if (op.kind == Kind::constants) return wave.wait_for(unit.lock_constants(wave, op));
  const PendingAccess access = unit.load(wave, op);
  if (access.done > wave.last_scalar_load.done) wave.last_scalar_load = access;
}

[[gnu::always_inline]] inline bool Sequencer::end_block(Wave& wave, const TimedOp& op,
                                                        OpTally& tally) {
  if (wave.next_block == program::kNone || wave.launch->is_abandoned) {
    end_wave(wave, tally);
    return false;
  }
  if (op.exit == program::Exit::barrier) {
    wave.group->barrier.arrive(wave, events_);
    return false;
  }
  if (op.syncs_all_groups && wave.launch->global_sync) {
    // The last to arrive lets the others go, as soon as the GDS has answered it.
    wave.wait_for(program::WaitCounts{.lds = 0});
    wave.launch->global_sync->arrive(wave, events_);
    return false;
  }
  ++tally.runs;
  // A loop of no instructions must take some time, or no other wave would ever run.
  const bool is_empty_block = op.instruction == program::kNone && op.block != program::kNone;
  if (is_empty_block && wave.next_block <= op.block) wave.time += kClock;
  enter_next_block(wave);
  return true;
}

// A wave keeps its slot until its stores have landed, but a barrier does not wait for that.
[[gnu::noinline]] void Sequencer::end_wave(Wave& wave, OpTally& tally) {
  const Tick from = wave.time;
  wave.wait_for(program::WaitCounts{.vector_loads = 0, .vector_stores = 0, .lds_and_scalar = 0});
  ++tally.runs;
  tally.elapsed += wave.time - from;
  wave.op = nullptr;
  events_.push(wave, wave.time);
  wave.group->barrier.leave(from, events_);
  if (std::optional<Barrier>& sync = wave.launch->global_sync) {
    if (wave.launch->is_abandoned) {
      sync->give_up(from, events_);
    } else if (wave.index_in_group == 0) {
      sync->leave(from, events_);
    }
  }
}

[[gnu::always_inline]] inline void Sequencer::enter_next_block(Wave& wave) {
  ActiveLaunch& launch = *wave.launch;
  if (wave.trace.next == wave.trace_end) launch.traces->refill(wave);
  const auto traced = wave.trace.take<TracedBlock>();
  const TimedBlock& block = launch.code->blocks[wave.next_block];
  BlockCount& count = launch.tally.blocks[wave.next_block];
  ++count.waves;
  count.lanes += traced.active_lanes;
  launch.tally.instructions += block.instructions;

  wave.op = &launch.code->ops[block.first_op];
  wave.next_block = traced.next;
  wave.has_idle_half = traced.has_idle_half != 0;
  wave.has_branched = false;
}

}  // namespace clscope::sim::timing
