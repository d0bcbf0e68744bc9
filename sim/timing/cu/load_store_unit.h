// A compute unit's load/store unit, which is also its texture unit: all vector memory instructions
// pass through it, one at a time. An instruction takes as long as the slowest of its stages: taking
// the lanes' addresses, moving their data, filtering texels, and the passes that the first
// cache needs to look up its lines and to get round conflicts between its banks. Its lanes are
// coalesced into requests, and each is sent on the path that its memory needs.
#pragma once

#include "sim/timing/cu/coalescer.h"
#include "sim/timing/cu/lds.h"
#include "sim/timing/memory/memory_system.h"

namespace clscope::sim::timing {

class LoadStoreUnit {
 public:
  // A coalescer keeps nothing between instructions, so all units can use the same one.
  LoadStoreUnit(const arch::Device& device, MemorySystem& memory, Coalescer& coalescer, Lds& lds,
                std::uint32_t cu)
      : device_(device), memory_(memory), coalescer_(coalescer), lds_(lds), cu_(cu) {}

  PendingAccess execute(Wave& wave, const TimedOp& op);
  const Server& pipeline() const { return pipeline_; }

 private:
  std::optional<PendingAccess> take_other_route(Wave& wave, const TimedOp& op,
                                                LaneAddresses& addresses);
  Tick pipeline_time(const TimedOp& op, const AccessRecord& access) const;
  Tick cache_time(const TimedOp& op, const AccessRecord& access, std::uint32_t requests) const;
  std::uint32_t segment_bytes(const TimedOp& op, bool is_over_link) const;
  // These give the number of requests that they sent.
  std::uint32_t send(RequestBatch& batch, const TimedOp& op, const AccessRecord& access);
  std::uint32_t send_scratch(RequestBatch& batch, const Wave& wave, const TimedOp& op,
                             const AccessRecord& access);
  void send_atomic(RequestBatch& batch, const Request& request, const AccessRecord& access,
                   std::uint32_t segment);

  const arch::Device& device_;
  MemorySystem& memory_;
  Coalescer& coalescer_;
  Lds& lds_;
  std::uint32_t cu_;
  Server pipeline_;
};

}  // namespace clscope::sim::timing
