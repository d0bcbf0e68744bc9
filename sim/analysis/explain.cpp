#include "sim/analysis/explain.h"

#include "sim/analysis/bound.h"
#include "sim/analysis/findings.h"
#include "sim/analysis/instructions.h"
#include "sim/analysis/lines.h"
#include "sim/analysis/traffic.h"

namespace clscope::sim::analysis {

LaunchTiming explain(const arch::Device& device, const timing::ActiveLaunch& launch,
                     const timing::LaunchTotals& totals, std::uint64_t cycles) {
  const Profile profile(device, launch, totals, cycles);
  LaunchTiming result{
      .cycles = cycles, .time_ns = 1e3 * cycles / device.clock_mhz, .occupancy = launch.occupancy};
  const std::uint64_t groups = launch.execution.group_count();
  if (totals.is_sampled) result.simulated_fraction = 1.0 * launch.tally.groups / groups;
  const timing::Tick running = cycles * timing::kClock - launch.overhead();
  result.mean_waves_per_cu =
      totals.wave_ticks / std::max<timing::Tick>(running, 1) / device.compute_units;
  result.counters[Counter::groups] = totals.is_sampled ? groups : launch.tally.groups;
  result.counters[Counter::waves] = totals.waves;

  add_lines(profile, result);
  add_instructions(profile, result);
  add_traffic(profile, result);
  result.units = profile.utilisation.of_used_components();
  result.findings = find_problems(profile);
  add_bound(profile, result);
  if (launch.details) launch.details->copy_to(result);
  return result;
}

}  // namespace clscope::sim::analysis
