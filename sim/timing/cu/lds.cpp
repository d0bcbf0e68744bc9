#include "sim/timing/cu/lds.h"

namespace clscope::sim::timing {

Lds::Lds(const arch::Device& device, Server& gds)
    : banks_{.banks = device.lds.banks,
             .wave_size = device.wave_size,
             .has_operand_bus = !device.rules().memory.lds_is_in_alu_pipeline},
      is_in_alu_pipeline_(device.rules().memory.lds_is_in_alu_pipeline),
      least_service_(is_in_alu_pipeline_ ? 0
                                         : kClock * device.wave_size / device.lds.lanes_per_clock),
      lds_latency_(device.lds.latency_clocks * kClock),
      // The GDS lies as far from a compute unit as L2.
      gds_latency_(lds_latency_ + device.l2.latency_clocks * kClock),
      gds_(gds) {}

inline LdsCost Lds::cost_of(Wave& wave, const TimedOp& op, const LaneAddresses& addresses) const {
  const AccessRecord& access = addresses.record;
  const bool may_recur = op.memory->kind == program::AccessKind::load && access.base % 4 == 0 &&
                         !addresses.owns_list();
  return may_recur ? wave.recent_lds_reads.cost_of(banks_, access)
                   : banks_.cost_of(access, op.memory->kind, op.is_compare_exchange);
}

PendingAccess Lds::execute(Wave& wave, const TimedOp& op) {
  LaneAddresses addresses(wave, op, banks_.wave_size);
  // A shuffle goes through the LDS's crossbar and touches no bank, like a read with no conflict.
  if (addresses.record.lanes == 0) {
    addresses.record = {
        .space = program::Space::local, .bytes = 4, .lanes = wave.visit->lanes, .stride = 4};
  }
  if (op.relief != nullptr) [[unlikely]]
    op.relief->redirect(wave, addresses);
  return access(wave, op, addresses);
}

PendingAccess Lds::access(Wave& wave, const TimedOp& op, const LaneAddresses& addresses) {
  ActiveLaunch& launch = *wave.launch;
  const AccessRecord& record = addresses.record;
  const LdsCost cost = cost_of(wave, op, addresses);
  const Tick service = std::max(cost.clocks * kClock, least_service_);
  const bool in_gds = record.space == program::Space::gds;

  MemoryTally& tally = addresses.count(wave, op, std::popcount(record.lanes));
  tally.cost += cost.clocks;
  tally.ideal_cost += cost.ideal_clocks;
  if (!in_gds) tally.busy[Component::lds] += service;
  if (launch.details) launch.details->add_access(op, record, cost.clocks, cost.ideal_clocks, true);

  const float conflicts =
      1 - static_cast<float>(std::max(cost.ideal_clocks * kClock, least_service_)) / service;
  if (is_in_alu_pipeline_ && !in_gds) {
    const Tick stall = service - std::min<Tick>(service, op.vector_busy);
    if (stall == 0) return {};
    wave.simd->vector_alu.take(wave.time, stall, wave.alu_claim);
    return {wave.alu_claim.end, launch.index_of(op), conflicts};
  }
  const Tick served = (in_gds ? gds_ : lds_).take(wave.time, service);
  const Tick done = served + (in_gds ? gds_latency_ : lds_latency_);
  return {done, launch.index_of(op),
          conflicts == 0 ? 0 : conflicts * (served - wave.time) / (done - wave.time)};
}

}  // namespace clscope::sim::timing
