#include "sim/timing/cu/load_store_unit.h"

#include "sim/timing/trace/launch_traces.h"

namespace clscope::sim::timing {

using program::AccessKind;
using program::MemoryPath;
using Route = TracedAccess::Route;

PendingAccess LoadStoreUnit::execute(Wave& wave, const TimedOp& op, TraceReader& trace) {
  const auto traced = trace.take<TracedAccess>();
  if (traced.route != Route::memory) [[unlikely]]
    return take_other_route(wave, op, traced, trace);
  ActiveLaunch& launch = *wave.launch;
  const auto requests = trace.take<TracedRequests>();
  MemoryTally& tally = launch.tally.memory[op.memory_index];
  tally.object = traced.object;
  tally.is_scratch = requests.is_scratch;
  Tick service = requests.pipeline_ticks;
  RequestBatch batch{
      .cu = cu_, .issued = wave.time, .tally = tally, .sent = pipeline_.take(wave.time, service)};
  if (requests.is_cached_from_host) batch.host_link = &memory_.host_link;
  if (op.memory->kind == AccessKind::store) memory_.store_bus.carry(batch, requests.lane_sets);
  const std::uint64_t shift = requests.is_from_slot_0 ? wave.slot * launch.scratch_stride : 0;
  if (op.memory->kind == AccessKind::load && op.memory->path == MemoryPath::cached &&
      (!requests.in_host_memory || requests.is_cached_from_host)) {
    memory_.caches.read(batch, trace, requests.count, shift, op.memory->bypasses_first_cache);
    trace.next += requests.count * kWordsOf<Request>;
  } else {
    for (unsigned left = requests.count; left > 0; --left) {
      auto request = trace.take<Request>();
      request.address += shift;
      send(batch, *op.memory, requests, request);
    }
  }
  if (requests.lookup_ticks > service) {
    const Tick looked_up = pipeline_.take(wave.time, requests.lookup_ticks - service);
    batch.add_request(looked_up, looked_up + hit_latency_);
    service = requests.lookup_ticks;
  }
  tally.busy[Component::load_store] += service;
  tally.cost += traced.cost;
  tally.ideal_cost += traced.ideal_cost;
  return pending_access(batch, launch.index_of(op));
}

PendingAccess LoadStoreUnit::take_other_route(Wave& wave, const TimedOp& op, TracedAccess traced,
                                              TraceReader& trace) {
  ActiveLaunch& launch = *wave.launch;
  if (traced.route == Route::none) return {wave.time + hit_latency_, launch.index_of(op)};
  if (traced.route == Route::deferred) {
    const Trace& resolved = launch.traces->resolve(wave, op);
    PendingAccess last;
    for (TraceReader each{resolved.begin()}; each.next != resolved.end();)
      last = execute(wave, op, each);
    return last;
  }
  if (traced.route != Route::scalar_cache) return lds_.access(wave, op, traced);
  MemoryTally& tally = launch.tally.memory[op.memory_index];
  tally.object = traced.object;
  RequestBatch batch{.cu = cu_, .issued = wave.time, .tally = tally, .sent = wave.time};
  memory_.caches.read_scalar(batch, trace.take<std::uint64_t>(), traced.cost);
  return pending_access(batch, launch.index_of(op));
}

// All but reads through the caches.
inline void LoadStoreUnit::send(RequestBatch& batch, const program::MemoryOperation& operation,
                                const TracedRequests& requests, const Request& request) {
  const bool writes = operation.kind != AccessKind::load;
  if (operation.kind == AccessKind::atomic) {
    send_atomic(batch, request, requests.in_host_memory);
  } else if (requests.in_host_memory) {
    memory_.host_link.access(batch, request, writes);
  } else if (operation.path != MemoryPath::cached) {
    memory_.uncached_paths.access(batch, request, writes, operation.path == MemoryPath::complete);
  } else {
    memory_.caches.write(batch, request, requests.segment_bytes);
  }
}

void LoadStoreUnit::send_atomic(RequestBatch& batch, const Request& request, bool in_host_memory) {
  batch.tally.repeated_lanes += request.repeats - 1;
  if (in_host_memory) {
    for (unsigned i = 0; i < request.repeats; ++i) {
      for (const bool writes : {false, true}) memory_.host_link.access(batch, request, writes);
    }
    return;
  }
  Tick served = memory_.atomic_units.serve(batch, request, request.repeats);
  if (atomics_take_complete_path_)
    served = std::max(served, memory_.uncached_paths.pass_through(batch, request, true));
  memory_.caches.read_and_write(batch, request, served);
}

}  // namespace clscope::sim::timing
