#include "sim/timing/sampling/extrapolation.h"

namespace clscope::sim::timing {
namespace {

constexpr double kSaturated = 0.9;  // The share of the time from which the ALUs set the pace.

}  // namespace

TallySnapshot take_snapshot(ActiveLaunch& launch, std::span<const Wave* const> unfinished_waves,
                            Tick now) {
  launch.tally.resident.add(now, 0);
  TallySnapshot snapshot{now, launch.tally.resident.wave_ticks(), launch.tally.ops};
  // A wave that is in a queue has not yet been charged for its wait.
  for (const Wave* wave : unfinished_waves)
    snapshot.ops[launch.index_of(*wave->op)].elapsed += now - std::min(now, wave->time);
  return snapshot;
}

void SteadyState::add(const TallySnapshot& from, const TallySnapshot& to, double weight) {
  duration += weight * (to.time - from.time);
  wave_ticks += weight * (to.wave_ticks - from.wave_ticks);
  ops.resize(to.ops.size());
  for (std::size_t i = 0; i < ops.size(); ++i) {
    ops[i].runs += weight * (to.ops[i].runs - from.ops[i].runs);
    ops[i].elapsed += weight * (1.0 * to.ops[i].elapsed - from.ops[i].elapsed);
  }
}

void extrapolate(const arch::Device& device, const ActiveLaunch& launch, const SteadyState& steady,
                 LaunchTotals& totals) {
  const LaunchTally& tally = launch.tally;
  // These are of the groups that were not timed. An op is "seen" if the sample ran it.
  double time_of_seen = 0;
  double length_of_seen = 0;
  double length_of_unseen = 0;
  double alu_work = 0;
  double steady_alu_work = 0;  // Of the sample.
  for (std::size_t i = 0; i < tally.ops.size(); ++i) {
    const TimedOp& op = launch.code->ops[i];
    const double runs = op.block == program::kNone
                            ? totals.waves - tally.waves
                            : 1.0 * totals.blocks[op.block].waves - tally.blocks[op.block].waves;
    SteadyState::Op seen = steady.ops[i];
    if (op.kind == TimedOp::Kind::alu) {
      alu_work += runs * op.vector_busy;
      steady_alu_work += seen.runs * op.vector_busy;
    }
    if (seen.runs == 0) seen = {1.0 * tally.ops[i].runs, 1.0 * tally.ops[i].elapsed};
    (seen.runs == 0 ? length_of_unseen : length_of_seen) += runs * op.length;
    if (seen.runs != 0) time_of_seen += runs * seen.elapsed / seen.runs;
  }
  // Unseen ops are taken to be slowed by other waves as much as the seen ones are.
  const double wave_ticks =
      std::max(0.0, time_of_seen * (1 + length_of_unseen / std::max(length_of_seen, 1.0)));
  totals.wave_ticks += wave_ticks;

  const double duration = steady.duration;
  const std::uint32_t simds = device.compute_units * device.simd.per_cu;
  if (duration == 0) {
    const arch::Occupancy& occupancy = launch.occupancy;
    totals.untimed =
        std::llround(wave_ticks / (occupancy.resident_groups * occupancy.waves_per_group));
  } else if (steady_alu_work >= kSaturated * duration * simds) {
    // Where the ALUs never rest, their pace says more than the waits of waves, which come in lumps.
    totals.untimed = std::llround(duration * alu_work / steady_alu_work);
  } else {
    const double resident = steady.wave_ticks / duration;
    totals.untimed = resident > 0 ? std::llround(wave_ticks / resident) : 0;
  }
}

}  // namespace clscope::sim::timing
