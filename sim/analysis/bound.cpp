#include "sim/analysis/bound.h"

#include <fmt/core.h>

namespace clscope::sim::analysis {
namespace {

constexpr double kSaturated = 0.6;  // Of the time for which waves run.

struct Wait {
  double share;  // Of the launch's cycles.
  std::string_view name;
  std::string_view phrase;
};

Wait longest_wait(const LaunchTiming& result) {
  const auto share_of = [&](std::initializer_list<Cause> causes) {
    double cycles = 0;
    for (const Cause cause : causes) cycles += result.causes[cause];
    return cycles / result.cycles;
  };
  const bool has_channel_conflicts =
      std::ranges::count(result.findings, "channel-conflicts", &Finding::kind) != 0;
  const double queueing = share_of({Cause::memory_queue});
  const bool is_mostly_host_memory =
      result.counters[Counter::host_read_bytes] > result.counters[Counter::vram_read_bytes];
  const std::array waits = {
      Wait{share_of({Cause::memory_latency, Cause::scalar_memory, Cause::instruction_fetch}) +
               (has_channel_conflicts ? 0 : queueing),
           "memory-latency",
           is_mostly_host_memory ? "waiting for host memory" : "waiting for memory"},
      Wait{has_channel_conflicts ? queueing : 0, "vram",
           "queueing for a few of the memory channels"},
      Wait{share_of(
               {Cause::alu, Cause::scalar, Cause::dependency, Cause::branch, Cause::clause_switch}),
           "alu-latency", "computing, too few at once to fill the ALUs"},
      Wait{share_of({Cause::lds, Cause::bank_conflict}), "lds-latency", "waiting for LDS"},
      Wait{share_of({Cause::atomic}), "atomics", "waiting for atomics"},
      Wait{share_of({Cause::barrier}), "barrier", "waiting at barriers"}};
  return *std::ranges::max_element(waits, {}, &Wait::share);
}

}  // namespace

void add_bound(const Profile& profile, LaunchTiming& result) {
  const double fixed = profile.overhead_cycles() / std::max<std::uint64_t>(result.cycles, 1);
  const Component busiest = profile.utilisation.busiest();
  const double busy = profile.utilisation.of(busiest);
  if (fixed >= 0.5) {
    result.bound_by = "launch";
    result.bound_reason =
        fmt::format("The fixed cost of a launch is {:.0f}% of the time.", 100 * fixed);
  } else if (busy / (1 - fixed) >= kSaturated) {
    result.bound_by = describe(busiest).name;
    result.bound_reason =
        fmt::format("{:.0f}% of the time, {} are busy.", 100 * busy, describe(busiest).meaning);
  } else {
    const Wait wait = longest_wait(result);
    result.bound_by = wait.name;
    result.bound_reason = fmt::format("No unit is saturated: waves spend {:.0f}% of the time {}.",
                                      100 * wait.share, wait.phrase);
  }
}

}  // namespace clscope::sim::analysis
