#include "sim/timing/cu/lds.h"

#include "sim/timing/trace/launch_traces.h"

namespace clscope::sim::timing {

Lds::Lds(const arch::Device& device, Server& gds)
    : is_in_alu_pipeline_(device.rules().memory.lds_is_in_alu_pipeline),
      least_service_(is_in_alu_pipeline_ ? 0
                                         : kClock * device.wave_size / device.lds.lanes_per_clock),
      lds_latency_(device.lds.latency_clocks * kClock),
      // The GDS lies as far from a compute unit as L2.
      gds_latency_(lds_latency_ + device.l2.latency_clocks * kClock),
      gds_(gds) {}

TracedAccess Lds::resolve(Wave& wave, const TimedOp& op) {
  return TraceReader{wave.launch->traces->resolve(wave, op).begin()}.take<TracedAccess>();
}

}  // namespace clscope::sim::timing
