// A wave that is resident on a SIMD: where it is in the kernel, its own clock, and the accesses
// that it has in flight. A wave is also the event of its own next move.
#pragma once

#include <utility>

#include "sim/timing/active_launch.h"
#include "sim/timing/cu/barrier.h"
#include "sim/timing/cu/simd.h"
#include "sim/timing/cu/wait_counter.h"
#include "sim/timing/event_queue.h"
#include "sim/timing/trace/trace.h"

namespace clscope::sim::timing {

struct GroupTrace;

// A work-group whose waves are on the chip.
struct ResidentGroup {
  GroupTrace* trace = nullptr;  // Says what its waves do.
  std::uint64_t number = 0;     // In its launch.
  Tick started = 0;
  std::uint32_t processor = 0;  // The number of its GroupProcessor.
  std::uint32_t slot = 0;       // No other group on the chip has the same.
  std::uint32_t waves = 0;
  std::uint32_t resident_waves = 0;  // That still hold their slots.
  Barrier barrier;
};

// What every op needs stands first, so that a wave takes few lines of the host's caches.
struct alignas(64) Wave : Event {
  // Prepares a slot, which may have held another wave, for the start of a new one.
  void start(ActiveLaunch& of_launch, ResidentGroup& in_group, std::uint32_t index, Tick at) {
    time = at;
    op = &of_launch.code->ops[TimedKernel::kWaveStart];
    trace = {};
    trace_end = nullptr;
    next_block = 0;
    launch = &of_launch;
    group = &in_group;
    index_in_group = index;
    is_waiting_for_alu = false;
    batched_loads = 0;
    alu_claim = {};
    last_scalar_load = {};
    lds_counter.clear();
    load_counter.clear();
    store_counter.clear();
  }

  // Has the host fetch what most ops need of a wave. For another event it does no harm.
  [[gnu::always_inline]] static void prefetch(const Event* event) {
    for (unsigned line = 0; line < 5; ++line)
      __builtin_prefetch(
          reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(event) + 64 * line));
  }

  bool has_finished() const { return op == nullptr; }

  // Moves its clock on. The cause and the site are for traces.
  void advance_to(Tick until, Cause cause, program::SiteId site) {
    const Tick from = std::exchange(time, until);
    if (is_recorded) [[unlikely]]
      launch->details->add_span(traced_as, from, until, cause, site);
  }

  // Stalls until the access is done, and charges the stall to the op that issued it.
  [[gnu::always_inline]] void wait_for(const PendingAccess& access) {
    if (access.done <= time) return;
    const Tick stall = access.done - time;
    const Tick contended = std::min(stall, to_ticks(to_float(stall) * access.contended));
    OpTally& tally = launch->tally.ops[access.op];
    tally.waited += stall - contended;
    tally.contended += contended;
    alu_claim.give_up_priority();
    if (is_recorded) [[unlikely]]
      record_stall(access);
    time = access.done;
  }
  [[gnu::noinline]] void record_stall(PendingAccess access) const {
    const TimedOp& issuer = launch->code->ops[access.op];
    launch->details->add_span(traced_as, time, access.done,
                              cause_of(issuer, access.contended > 0.5), issuer.site);
  }

  // Stalls until each of its counters is down to the given count.
  [[gnu::always_inline]] void wait_for(program::WaitCounts counts) {
    constexpr std::uint8_t kAny = program::WaitCounts::kAny;
    if (counts.vector_loads != kAny) wait_for(load_counter.all_but(counts.vector_loads));
    if (counts.vector_stores != kAny) wait_for(store_counter.all_but(counts.vector_stores));
    if (const std::uint8_t lds = std::min(counts.lds, counts.lds_and_scalar); lds != kAny)
      wait_for(lds_counter.all_but(lds));
    if (counts.scalar == 0 || counts.lds_and_scalar == 0) wait_for(last_scalar_load);
  }

  Tick time = 0;                // It may be a little ahead of the chip's clock.
  const TimedOp* op = nullptr;  // The next to issue.
  TraceReader trace;
  const Word* trace_end = nullptr;  // Of the part of its trace that it has been given.
  ActiveLaunch* launch = nullptr;
  Simd* simd = nullptr;
  program::BlockId next_block = 0;  // After the one that it is in; kNone after its last.
  // Its ALU op is queued, but waves of higher priority may still put it off.
  bool is_waiting_for_alu = false;
  bool has_branched = false;   // Whether it has taken a branch in this block.
  bool has_idle_half = false;  // As in TracedBlock.
  bool is_recorded = false;    // Whether it has a `traced_as`.

  Tick alu_op_end = 0;  // When its ALU op ends, as far as is known.
  AluClaim alu_claim;
  ResidentGroup* group = nullptr;
  // Scalar loads return in any order, so a wave can only wait for all of them.
  PendingAccess last_scalar_load;

  std::uint64_t start_order = 0;  // Lower is older.
  std::uint32_t index_in_group = 0;
  std::uint32_t slot = 0;  // No other wave on the chip has the same. It picks the wave's scratch.
  std::uint32_t traced_as = program::kNone;  // Its number in the launch's DetailRecorder.
  std::uint32_t batched_loads = 0;           // Issued since it last waited for loads.
  WaitCounter<16> lds_counter;
  WaitCounter<64> load_counter;
  WaitCounter<64> store_counter;
};

}  // namespace clscope::sim::timing
