#include "sim/timing/cu/scalar_memory_unit.h"

namespace clscope::sim::timing {

PendingAccess ScalarMemoryUnit::load(Wave& wave, const TimedOp& op) {
  using Route = TracedAccess::Route;
  const auto traced = op.has_addresses() ? wave.trace.take<TracedAccess>() : TracedAccess{};
  MemoryTally& tally = wave.launch->tally.memory[op.memory_index];
  RequestBatch batch{.cu = cu_, .issued = wave.time, .tally = tally, .sent = wave.time};
  if (traced.route == Route::none) {
    memory_.caches.read_constants(batch, op.memory->offset,
                                  std::max<unsigned>(op.memory->bytes, 4));
    return pending_access(batch, wave.launch->index_of(op));
  }
  tally.object = traced.object;
  const auto address = wave.trace.take<std::uint64_t>();
  if (traced.route == Route::scalar_to_host) {
    memory_.host_link.access(batch, {address, traced.cost}, false);
  } else {
    if (traced.route == Route::scalar_cache_to_host) batch.host_link = &memory_.host_link;
    memory_.caches.read_scalar(batch, address, traced.cost);
  }
  return pending_access(batch, wave.launch->index_of(op));
}

PendingAccess ScalarMemoryUnit::lock_constants(const Wave& wave, const TimedOp& op) {
  MemoryTally& tally = wave.launch->tally.memory[op.memory_index];
  RequestBatch batch{.cu = cu_, .issued = wave.time, .tally = tally, .sent = wave.time};
  memory_.caches.read_constants(batch, op.operand, device_.scalar_cache.line_bytes);
  // The fetch overlaps the switch to the clause, which the wave pays for in any case.
  const Tick hidden = std::min(batch.done, device_.alu.clause_switch_clocks * kClock);
  batch.done = std::max(batch.done - hidden, wave.time);
  return pending_access(batch, wave.launch->index_of(op));
}

}  // namespace clscope::sim::timing
