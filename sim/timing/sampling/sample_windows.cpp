#include "sim/timing/sampling/sample_windows.h"

#include <algorithm>
#include <bit>

#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

std::vector<SampleWindow> place_windows(const GroupCounts& groups, std::uint64_t next,
                                        const SampleSize& size) {
  if (!is_worth_sampling(groups, next, size.groups)) return {{0, groups.total}};
  const std::uint64_t of_rows =
      groups.has_rows()
          ? std::min(kRowsInWindow * groups.row, size.groups / (size.is_uneven ? 32 : 2))
          : 0;
  const std::uint64_t length =
      std::max({size.groups / size.most_windows, groups.shortest_window(), of_rows});
  const std::uint64_t strata = size.groups / length - 1;
  const std::uint64_t tail = groups.total - length;
  const std::uint64_t stratum = (tail - next) / std::max<std::uint64_t>(strata, 1);
  const std::uint64_t slack = stratum - length - 1;

  std::vector<SampleWindow> windows = {{0, next + 1}};
  // Waves settle into a rhythm with the channels and banks, which repeat by powers of two. A jump
  // of such a length keeps the rhythm; any other can set up one that the launch never has.
  const std::uint64_t period =
      size.keeps_phase ? std::bit_floor(std::min(slack / 4, length / 2) | 1) : 1;
  const auto in_phase = [&](std::uint64_t first) {
    return first - (first - windows.back().end) % period;
  };
  for (std::uint64_t i = 0; i < strata; ++i) {
    // The middle of a stratum suits work that follows a trend. Moving each window a little keeps
    // them from all meeting the same phase of work that repeats.
    const std::uint64_t first =
        in_phase(next + 1 + i * stratum + slack * 3 / 8 + scramble(i + 1) % (slack / 4 + 1));
    const bool settles = i == 0 && strata > 1 && size.settling <= slack / 8;
    windows.push_back({first, first + length + (settles ? size.settling : 0)});
  }
  windows.push_back({in_phase(tail), groups.total});
  return windows;
}

}  // namespace clscope::sim::timing
