#include "sim/analysis/audit.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace clscope::sim::analysis {
namespace {

// Of all the chip's caches of one kind.
double peak_of(const arch::Device& device, const arch::Cache& cache, bool is_shared_by_chip) {
  if (is_shared_by_chip) return 1.0 * cache.slices * cache.bytes_per_clock;
  const double caches = std::ceil(1.0 * device.compute_units / cache.shared_by_cus);
  // The first cache counts the whole line of each request that it looks up.
  const double lines = &cache == &device.first_cache() ? device.load_store.lookups_per_pass : 0;
  return caches * std::max<double>(cache.bytes_per_clock, lines * cache.line_bytes);
}

double peak_bytes_per_clock(const arch::Device& device, Level level) {
  const double per_gbs = 1e3 / device.running_mhz();
  switch (level) {
    // Lanes that share a dword are still served no more than 128 bytes at a time.
    case Level::lds: return 4.0 * std::max(device.lds.banks, 32U) * device.compute_units;
    case Level::scalar_cache: return peak_of(device, device.scalar_cache, false);
    case Level::l0: return peak_of(device, device.l0, false);
    case Level::l1: return peak_of(device, device.l1, false);
    case Level::l2: return peak_of(device, device.l2, true);
    case Level::infinity_cache: return peak_of(device, device.infinity_cache, true);
    case Level::vram: return device.bandwidth_gbs() * per_gbs;
    case Level::host_memory: return 2 * device.link_gbs() * per_gbs;
  }
  return 0;
}

}  // namespace

results::Strings untimed_accesses(const timing::ActiveLaunch& launch) {
  const timing::LaunchTally& tally = launch.tally;
  std::vector<std::uint64_t> timed(tally.executed_bytes.size());
  for (const auto& of_op : tally.objects) {
    for (const timing::ObjectTally& each : of_op)
      timed[tally.entry_of(each.object)] += each.executed_bytes;
  }
  results::Strings faults;
  for (std::uint32_t object = 0; object < timed.size(); ++object) {
    if (timed[object] == tally.executed_bytes[object]) continue;
    faults.push_back(fmt::format(
        "Work-items moved {} bytes of {}, but {} were timed.", tally.executed_bytes[object],
        object + 1 == timed.size() ? "unknown objects" : launch.name_of(object), timed[object]));
  }
  return faults;
}

results::Strings levels_over_peak(const arch::Device& device, const results::Timing& timing) {
  // A sample's bytes and its time are extended to the whole launch apart from each other.
  const double allowed = timing.simulated_fraction < 1 ? 1.03 : 1.001;
  results::Strings faults;
  for (const auto& [name, use] : timing.levels) {
    const auto level =
        static_cast<Level>(std::ranges::find(results::kLevels, name) - results::kLevels.begin());
    const double peak = peak_bytes_per_clock(device, level) * timing.cycles;
    if (use.bytes <= peak * allowed) continue;
    faults.push_back(fmt::format("{} bytes passed through {}, which can move {:.0f} in {} cycles.",
                                 use.bytes, name, peak, timing.cycles));
  }
  return faults;
}

void audit(const arch::Device& device, const timing::ActiveLaunch& launch,
           results::Timing& timing) {
  results::Strings& found = timing.inconsistencies.emplace();
  // Its waves were stopped part of the way through their blocks.
  if (launch.execution.abandoned()) return;
  for (const results::Strings& faults :
       {untimed_accesses(launch), levels_over_peak(device, timing)})
    found.insert(found.end(), faults.begin(), faults.end());
}

}  // namespace clscope::sim::analysis
