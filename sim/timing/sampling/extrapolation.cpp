#include "sim/timing/sampling/extrapolation.h"

namespace clscope::sim::timing {
namespace {

constexpr double kSaturated = 0.9;  // The share of the time from which the ALUs set the pace.

// Calls `visit` with each count of an op that depends on the state of the chip.
template <class Tally, class Visit>
void for_each_count(const TimedKernel& code, std::size_t op, Tally& tally, const Visit& visit) {
  visit(tally.ops[op].elapsed);
  visit(tally.ops[op].waited);
  visit(tally.ops[op].contended);
  if (code.ops[op].memory == nullptr) return;
  auto& memory = tally.memory[code.ops[op].memory_index];
  visit(memory.channel_wait);
  visit(memory.balanced_wait);
  for (auto& count : memory.counters.values) visit(count);
  for (auto& count : memory.served.values) visit(count);
  for (auto& count : memory.passed.values) visit(count);
  for (auto& count : memory.busy.values) visit(count);
}

}  // namespace

TallySnapshot take_snapshot(ActiveLaunch& launch, std::span<const Wave* const> unfinished_waves,
                            Tick now) {
  launch.tally.resident.add(now, 0);
  TallySnapshot snapshot{now, launch.tally.resident.wave_ticks(), launch.tally.ops,
                         launch.tally.memory};
  // A wave that is in a queue has not yet been charged for its wait.
  for (const Wave* wave : unfinished_waves)
    snapshot.ops[launch.index_of(*wave->op)].elapsed += now - std::min(now, wave->time);
  return snapshot;
}

void SteadyState::add(const TimedKernel& code, const TallySnapshot& from, const TallySnapshot& to,
                      double weight) {
  duration += weight * (to.time - from.time);
  wave_ticks += weight * (to.wave_ticks - from.wave_ticks);
  ops.resize(to.ops.size());
  for (std::size_t i = 0; i < ops.size(); ++i) {
    ops[i].runs += weight * (to.ops[i].runs - from.ops[i].runs);
    ops[i].elapsed += weight * (1.0 * to.ops[i].elapsed - from.ops[i].elapsed);
    for (const auto& [snapshot, factor] : {std::pair(&to, weight), std::pair(&from, -weight)}) {
      std::size_t at = 0;
      for_each_count(code, i, *snapshot, [&](std::uint64_t count) {
        if (at == ops[i].counts.size()) ops[i].counts.push_back(0);
        ops[i].counts[at++] += factor * count;
      });
    }
  }
}

void weigh_tally(const SteadyState& steady, ActiveLaunch& launch) {
  for (std::size_t i = 0; i < steady.ops.size(); ++i) {
    const SteadyState::Op& others = steady.ops[i];
    if (others.runs == 0) continue;
    const double runs = launch.tally.ops[i].runs;
    std::size_t at = 0;
    for_each_count(*launch.code, i, launch.tally, [&](std::uint64_t& count) {
      count =
          std::llround(std::max(count + others.counts[at++], 0.0) * runs / (runs + others.runs));
    });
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
    SteadyState::Op seen{steady.ops[i].runs, steady.ops[i].elapsed};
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
