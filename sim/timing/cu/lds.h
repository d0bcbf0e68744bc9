// A compute unit's local data share (LDS), and its way to the chip's global data share (GDS). Each
// serves one access at a time, for as many clocks as its addresses or its banks need, and a fixed
// latency follows. Where the vector ALU executes LDS operations itself, clocks beyond the bundle's
// own stall the SIMD.
#pragma once

#include "sim/timing/cu/lane_addresses.h"

namespace clscope::sim::timing {

class Lds {
 public:
  Lds(const arch::Device& device, Server& gds);

  PendingAccess execute(Wave& wave, const TimedOp& op);
  // For an instruction of another unit whose addresses turn out to be local.
  PendingAccess access(Wave& wave, const TimedOp& op, const LaneAddresses& addresses);

 private:
  LdsCost cost_of(Wave& wave, const TimedOp& op, const LaneAddresses& addresses) const;

  LdsBanks banks_;
  bool is_in_alu_pipeline_;
  Tick least_service_;  // For taking the addresses.
  Tick lds_latency_;
  Tick gds_latency_;
  Server lds_;
  Server& gds_;
};

}  // namespace clscope::sim::timing
