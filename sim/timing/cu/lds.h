// A compute unit's local data share (LDS), and its way to the chip's global data share (GDS). Each
// serves one access at a time, for as many clocks as its addresses or its banks need, and a fixed
// latency follows. Where the vector ALU executes LDS operations itself, clocks beyond the bundle's
// own stall the SIMD.
#pragma once

#include "sim/timing/cu/wave.h"

namespace clscope::sim::timing {

class Lds {
 public:
  Lds(const arch::Device& device, Server& gds);

  PendingAccess execute(Wave& wave, const TimedOp& op) {
    const auto traced = wave.trace.take<TracedAccess>();
    return access(wave, op,
                  traced.route == TracedAccess::Route::deferred ? resolve(wave, op) : traced);
  }

  // Also for an instruction of another unit whose addresses turn out to be local.
  [[gnu::always_inline]] PendingAccess access(Wave& wave, const TimedOp& op, TracedAccess traced) {
    ActiveLaunch& launch = *wave.launch;
    const Tick service = std::max(traced.cost * kClock, least_service_);
    const Tick ideal_service = std::max(traced.ideal_cost * kClock, least_service_);
    const bool in_gds = traced.route == TracedAccess::Route::gds;

    MemoryTally& tally = launch.tally.memory[op.memory_index];
    tally.object = traced.object;
    tally.cost += traced.cost;
    tally.ideal_cost += traced.ideal_cost;
    if (!in_gds) tally.busy[Component::lds] += service;

    const float conflicts =
        ideal_service == service ? 0 : 1 - to_float(ideal_service) / to_float(service);
    if (is_in_alu_pipeline_ && !in_gds) {
      const Tick stall = service - std::min<Tick>(service, op.vector_busy);
      if (stall == 0) return {};
      wave.simd->vector_alu.take(wave.time, stall, wave.alu_claim);
      return {wave.simd->vector_alu.end_of(wave.alu_claim), launch.index_of(op), conflicts};
    }
    const Tick served = (in_gds ? gds_ : lds_).take(wave.time, service);
    const Tick done = served + (in_gds ? gds_latency_ : lds_latency_);
    return {
        done, launch.index_of(op),
        conflicts == 0 ? 0 : conflicts * to_float(served - wave.time) / to_float(done - wave.time)};
  }

 private:
  static TracedAccess resolve(Wave& wave, const TimedOp& op);

  bool is_in_alu_pipeline_;
  Tick least_service_;  // For taking the addresses.
  Tick lds_latency_;
  Tick gds_latency_;
  Server lds_;
  Server& gds_;
};

}  // namespace clscope::sim::timing
