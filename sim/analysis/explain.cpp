#include "sim/analysis/explain.h"

#include "sim/analysis/audit.h"
#include "sim/analysis/bound.h"
#include "sim/analysis/findings.h"
#include "sim/analysis/instructions.h"
#include "sim/analysis/lines.h"
#include "sim/analysis/rounding.h"
#include "sim/analysis/time_range.h"
#include "sim/analysis/traffic.h"

namespace clscope::sim::analysis {

LaunchTiming explain(const arch::Device& device, const timing::ActiveLaunch& launch,
                     const timing::LaunchTotals& totals, std::uint64_t cycles) {
  const Profile profile(device, launch, totals, cycles);
  LaunchTiming result{{.cycles = cycles, .time_ns = 1e3 * cycles / device.running_mhz()},
                      launch.occupancy};
  result.fixed_cycles = launch.overhead() / timing::kClock;
  result.timed_instructions = launch.tally.instructions;
  if (launch.details) result.details.emplace();
  const std::uint64_t groups = launch.execution.group_count();
  if (totals.is_sampled) result.simulated_fraction = 1.0 * launch.tally.groups / groups;
  const timing::Tick running = cycles * timing::kClock - launch.overhead();
  result.mean_waves_per_cu =
      totals.wave_ticks / std::max<timing::Tick>(running, 1) / device.compute_units;
  Counters counters;
  counters[Counter::groups] = totals.is_sampled ? groups : launch.tally.groups;
  counters[Counter::waves] = totals.waves;

  add_lines(profile, result);
  add_instructions(profile, result, counters);
  add_traffic(profile, result, counters);
  result.counters = counters.named(/*with_zeros=*/true);
  result.units = profile.utilisation.of_used_components();
  result.findings = find_problems(profile);
  add_bound(profile, result);
  add_time_range(device, totals, result);
  audit(device, launch, result);
  if (launch.details) launch.details->copy_to(result);
  return result;
}

results::Timing timing_record(results::Timing timing) {
  timing.time_ns = rounded(timing.time_ns, 3);
  if (timing.time_range_ns) {
    for (double& end : *timing.time_range_ns) end = rounded(end, 3);
  }
  timing.simulated_fraction = rounded(timing.simulated_fraction, 9);
  timing.mean_waves_per_cu = rounded(timing.mean_waves_per_cu, 2);
  timing.flops = rounded(timing.flops, 0);
  for (auto& [unit, share] : timing.units) share = rounded(share, 4);
  for (results::LineCycles& line : timing.lines) line.active_lanes = rounded(line.active_lanes, 4);
  // A launch that was stopped before its first instruction has nothing to show.
  if (timing.details && timing.details->instructions.empty()) timing.details.reset();
  return timing;
}

}  // namespace clscope::sim::analysis
