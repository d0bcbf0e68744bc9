// Findings about too few waves: a launch that does not fill the card, or a kernel of which few fit.
#include <fmt/core.h>

#include "sim/analysis/findings.h"

namespace clscope::sim::analysis {

void find_occupancy_problems(const Profile& profile, FindingList& findings) {
  // More waves could at best keep the busiest unit at work for about this share of the time.
  constexpr double kAttainable = 0.8;
  const double waiting =
      profile.running_cycles() * std::max(0.0, 1 - profile.busiest_share() / kAttainable);

  const FindingList::Culprit kernel{profile.launch.kernel().site};
  const arch::Occupancy& occupancy = profile.launch.occupancy;
  const std::uint64_t groups = profile.launch.execution.group_count();
  if (groups * 2 <= occupancy.resident_groups) {
    findings.add(
        kernel, "small-launch", waiting * (1 - 1.0 * groups / occupancy.resident_groups),
        fmt::format("The launch has {} of the {} groups that the card holds at once.", groups,
                    occupancy.resident_groups),
        "Split the work over more work-items, or run other kernels beside it on another queue.");
  } else if (occupancy.waves_per_cu <= 0.6 * occupancy.max_waves_per_cu) {
    findings.add(
        kernel, "low-occupancy",
        waiting * (1 - occupancy.waves_per_cu / occupancy.max_waves_per_cu),
        fmt::format(
            "A compute unit holds {} of {} waves, limited by {}: too few to hide their waits.",
            occupancy.waves_per_cu, occupancy.max_waves_per_cu, name_of(occupancy.limited_by)),
        occupancy.advice);
  }
}

}  // namespace clscope::sim::analysis
