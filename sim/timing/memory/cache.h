// The tags of a set-associative cache. A miss replaces the line of its set that was used longest
// ago. It holds no data, since the executor computes every value.
#pragma once

#include <bit>
#include <vector>

#include "sim/timing/memory/address_range.h"
#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

class Cache {
 public:
  struct Line {
    Tick ready = 0;  // When its data arrives. A hit before then waits for it.
    std::uint32_t last_use = 0;
    std::uint16_t written_sectors = 0;    // A bit for each sector,
    std::uint16_t written_in_launch = 0;  // which the launch of this number wrote.
  };
  struct Lookup {
    Line& line;
    bool hit;
    bool evicted = false;  // Whether a miss pushed another line out.
  };

  Cache(std::uint64_t bytes, std::uint32_t line_bytes, std::uint32_t ways);

  std::uint32_t line_bytes() const { return 1U << line_shift_; }
  std::uint64_t bytes() const { return sets_ * ways_ << line_shift_; }

  // Looks an address up, and makes its line the most recently used. A miss allocates the line.
  Lookup touch(std::uint64_t address);
  void invalidate(AddressRange range);
  // While this is set, an empty line counts as holding other data, so that every miss evicts.
  void assume_full(bool is_full) { is_assumed_full_ = is_full; }

 private:
  std::size_t first_way_of_set(std::uint64_t line) const;

  unsigned line_shift_;
  std::uint32_t ways_;
  std::uint64_t sets_;
  bool is_assumed_full_ = false;
  std::uint32_t uses_ = 0;
  // A line's number plus 1, or 0 for an empty way. The Infinity Cache has millions of lines, so
  // these are allocated at the first use.
  std::vector<std::uint64_t> tags_;
  std::vector<Line> lines_;
};

}  // namespace clscope::sim::timing
