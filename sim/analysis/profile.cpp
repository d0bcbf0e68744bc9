#include "sim/analysis/profile.h"

namespace clscope::sim::analysis {
namespace {

using arch::isa::Unit;
using timing::kClock;

// What an instruction's own issue slot is counted as.
Cause cause_of_issue(Unit unit) {
  switch (unit) {
    case Unit::vector_alu: return Cause::alu;
    case Unit::branch: return Cause::branch;
    case Unit::barrier: return Cause::barrier;
    case Unit::lds:
    case Unit::gds: return Cause::lds;
    case Unit::scalar_memory: return Cause::scalar_memory;
    case Unit::vector_memory:
    case Unit::texture: return Cause::memory_latency;
    default: return Cause::scalar;
  }
}

}  // namespace

Profile::Profile(const arch::Device& device, const timing::ActiveLaunch& launch,
                 const timing::LaunchTotals& totals, std::uint64_t cycles)
    : device(device),
      launch(launch),
      code(*launch.code),
      totals(totals),
      cycles(cycles),
      instructions(code.instructions.size()),
      utilisation(measure_utilisation()) {
  charge_wave_ticks();
  scale_to_cycles();
}

double Profile::scale_of(const TimedOp& op) const {
  const bool is_once_per_wave = op.block == program::kNone;
  const std::uint64_t timed =
      is_once_per_wave ? launch.tally.waves : launch.tally.blocks[op.block].waves;
  const std::uint64_t all = is_once_per_wave ? totals.waves : totals.blocks[op.block].waves;
  return timed == 0 ? 0 : 1.0 * all / timed;
}

double Profile::wait_ticks_of(const TimedOp& op, bool contended) const {
  const timing::OpTally& tally = launch.tally.ops[launch.index_of(op)];
  return (contended ? tally.contended : tally.waited) * scale_of(op);
}

double Profile::cycles_of(const TimedOp& op, bool contended) const {
  return wait_ticks_of(op, contended) * cycles_per_wave_tick_;
}

BlockCount Profile::visits_of(const TimedInstruction& instruction) const {
  const TimedOp& op = code.ops[instruction.op];
  const BlockCount& visits = totals.blocks[op.block];
  const std::uint64_t timed = launch.tally.blocks[op.block].waves;
  if (instruction.machine->index_loop == program::kNone || timed == 0) return visits;
  // Each lane takes part in one of the trips.
  const double trips = 1.0 * launch.tally.ops[instruction.op].runs / timed;
  return {static_cast<std::uint64_t>(std::llround(visits.waves * trips)), visits.lanes};
}

// Fills in the shares, as ticks of waves.
void Profile::charge_wave_ticks() {
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    const TimedInstruction& each = code.instructions[i];
    const TimedOp& op = code.ops[each.op];
    const double runs = visits_of(each).waves;
    instructions[i][cause_of_issue(each.unit)] += runs * each.cost.interval;
    instructions[i][Cause::dependency] += runs * each.stall;
    instructions[i][Cause::clause_switch] += runs * each.clause_switch;
    if (op.kind != TimedOp::Kind::alu || op.vector_busy + op.scalar_busy == 0) continue;
    // An ALU op's wait for the ALU is shared among its instructions by their use of it.
    const double share = op.vector_busy != 0
                             ? 1.0 * (each.cost.vector_busy + each.cost.transcendental_busy) /
                                   (op.vector_busy + op.transcendental_busy)
                             : 1.0 * each.cost.scalar_busy / op.scalar_busy;
    instructions[i][cause_of(op, false)] += share * wait_ticks_of(op, false);
  }
  for (const TimedOp& op : code.ops) {
    if (op.kind == TimedOp::Kind::alu) continue;
    CauseShares& shares =
        op.instruction == program::kNone ? of_no_instruction : instructions[op.instruction];
    for (const bool contended : {false, true})
      shares[cause_of(op, contended)] += wait_ticks_of(op, contended);
  }
  constexpr std::uint32_t kWaveStart = timing::TimedKernel::kWaveStart;
  of_no_instruction[Cause::launch] +=
      launch.tally.ops[kWaveStart].elapsed * scale_of(code.ops[kWaveStart]);
}

void Profile::scale_to_cycles() {
  const auto for_each_share = [&](const auto& visit) {
    for (double& share : of_no_instruction.values) visit(share);
    for (CauseShares& shares : instructions) {
      for (double& share : shares.values) visit(share);
    }
  };
  double ticks = 0;
  for_each_share([&](double share) { ticks += share; });
  const std::uint64_t fixed = ticks > 0 ? std::min(cycles, launch.overhead() / kClock) : cycles;
  cycles_per_wave_tick_ = (cycles - fixed) / std::max(ticks, 1.0);
  for_each_share([&](double& share) { share *= cycles_per_wave_tick_; });
  of_no_instruction[Cause::launch] += fixed;
}

Utilisation Profile::measure_utilisation() const {
  Utilisation::ByComponent busy{};
  const auto add = [&](Component component, double ticks) {
    busy[static_cast<std::size_t>(component)] += ticks;
  };
  for (const TimedInstruction& each : code.instructions) {
    const double runs = visits_of(each).waves;
    add(Component::vector_alu, runs * each.cost.vector_busy);
    add(Component::transcendental, runs * each.cost.transcendental_busy);
    add(Component::scalar_alu, runs * each.cost.scalar_busy);
  }
  for (const TimedOp& op : code.ops) {
    if (op.memory == nullptr) continue;
    for (std::size_t i = 0; i < busy.size(); ++i)
      busy[i] += memory_tally_of(op).busy.values[i] * scale_of(op);
  }
  const double groups = 1.0 * totals.waves / launch.occupancy.waves_per_group;
  add(Component::dispatcher, kClock * std::max(totals.waves / device.dispatch.waves_per_clock,
                                               groups / device.dispatch.groups_per_clock));
  return {device, busy, cycles};
}

}  // namespace clscope::sim::analysis
