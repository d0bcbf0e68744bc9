// A compute unit's load/store unit, which is also its texture unit: all vector memory instructions
// pass through it, one at a time. An instruction takes as long as the slowest of its stages: taking
// the lanes' addresses, moving their data, filtering texels, and the passes that the first
// cache needs to look up its lines and to get round conflicts between its banks. Its lanes are
// coalesced into requests, and each is sent on the path that its memory needs.
// trace/access_planner.h works out those times and requests beforehand.
#pragma once

#include "sim/timing/cu/lds.h"
#include "sim/timing/memory/memory_system.h"

namespace clscope::sim::timing {

class LoadStoreUnit {
 public:
  LoadStoreUnit(const arch::Device& device, MemorySystem& memory, Lds& lds, std::uint32_t cu)
      : memory_(memory),
        hit_latency_(device.first_cache().latency_clocks * kClock),
        atomics_take_complete_path_(device.rules().memory.atomics_take_complete_path),
        lds_(lds),
        cu_(cu) {}

  PendingAccess execute(Wave& wave, const TimedOp& op) { return execute(wave, op, wave.trace); }
  const Server& pipeline() const { return pipeline_; }

 private:
  PendingAccess execute(Wave& wave, const TimedOp& op, TraceReader& trace);
  PendingAccess take_other_route(Wave& wave, const TimedOp& op, TracedAccess traced,
                                 TraceReader& trace);
  void send(RequestBatch& batch, const program::MemoryOperation& operation,
            const TracedRequests& requests, const Request& request);
  void send_atomic(RequestBatch& batch, const Request& request, bool in_host_memory);

  MemorySystem& memory_;
  Tick hit_latency_;
  bool atomics_take_complete_path_;
  Lds& lds_;
  std::uint32_t cu_;
  Server pipeline_;
};

}  // namespace clscope::sim::timing
