// Places a sample's windows, the runs of consecutive groups that are timed. The groups still to
// come are cut into equal strata, with a window near the middle of each. One more window covers the
// last groups, because the chip empties during them.
#pragma once

#include <cstdint>
#include <vector>

namespace clscope::sim::timing {

struct SampleWindow {
  std::uint64_t first = 0;
  std::uint64_t end = 0;

  std::uint64_t size() const { return end - first; }
};

// A launch, counted in groups.
struct GroupCounts {
  std::uint64_t total = 0;
  std::uint64_t round = 0;  // That the chip holds at once.
  std::uint64_t row = 0;    // Along the first dimension.

  bool has_rows() const { return 2 * row < total; }
  // Groups of equal length end together, so a window of just one round could all start at once, and
  // would never show the chip at its steady pace.
  std::uint64_t shortest_window() const { return round + round / 8 + 1; }
};

// Neighbouring rows of groups share data, so a window should span this many.
inline constexpr std::uint64_t kRowsInWindow = 24;

struct SampleSize {
  std::uint64_t groups = 0;
  std::uint64_t most_windows = 0;
  bool is_uneven = false;  // Many short windows then matter more than whole rows.
  // Whether the jumps between windows are to keep the waves' phase with the memory channels.
  bool keeps_phase = false;
  std::uint64_t settling = 0;  // More groups for the first of several windows, where there is room.
};

// Sampling does not pay unless it leaves out at least half of the groups from `next` on.
inline bool is_worth_sampling(const GroupCounts& groups, std::uint64_t next, std::uint64_t wanted) {
  return wanted <= (groups.total - next) / 2;
}

// In rising order. The first window is the groups up to `next`, which are timed in any case. It is
// the whole launch if the sample is too large to be worth it.
std::vector<SampleWindow> place_windows(const GroupCounts& groups, std::uint64_t next,
                                        const SampleSize& size);

}  // namespace clscope::sim::timing
