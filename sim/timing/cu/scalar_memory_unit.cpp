#include "sim/timing/cu/scalar_memory_unit.h"

#include "sim/timing/cu/lane_addresses.h"

namespace clscope::sim::timing {

PendingAccess ScalarMemoryUnit::load(const Wave& wave, const TimedOp& op) {
  const LaneAddresses addresses(wave, op, device_.wave_size);
  const AccessRecord& access = addresses.record;
  const bool reads_arguments =
      op.memory->source != program::AddressSource::accesses || access.lanes == 0;
  MemoryTally& tally =
      reads_arguments ? wave.launch->tally.memory[op.memory_index] : addresses.count(wave, op, 1);
  RequestBatch batch{.cu = cu_, .issued = wave.time, .tally = tally, .sent = wave.time};
  if (reads_arguments) {
    memory_.caches.read_constants(batch, op.memory->offset,
                                  std::max<unsigned>(op.memory->bytes, 4));
  } else if (access.in_host_memory && !wave.launch->caches_in_host_memory(access)) {
    memory_.host_link.access(batch, {first_address(access), access.bytes}, false);
  } else {
    if (access.in_host_memory) batch.host_link = &memory_.host_link;
    memory_.caches.read_scalar(batch, first_address(access), access.bytes);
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
