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
    static constexpr std::uint16_t kLastLaunch = (1 << 14) - 1;

    Tick ready = 0;  // When its data arrives. A hit before then waits for it.
    std::uint32_t last_use = 0;
    // In L2: a bit for each sector that the last launch to use the line has written and passed on.
    std::uint16_t written_sectors = 0;
    std::uint16_t last_launch : 14 = 0;
    // In the Infinity Cache.
    bool is_dirty : 1 = false;
    bool replaced_stand_in : 1 = false;
  };
  static constexpr std::uint64_t kNoVictim = UINT64_MAX;
  struct Lookup {
    Line& line;
    bool hit;
    std::uint64_t dirty_victim = kNoVictim;  // The address of a dirty line that a miss pushed out.
  };

  Cache(std::uint64_t bytes, std::uint32_t line_bytes, std::uint32_t ways);

  std::uint32_t line_bytes() const { return 1U << line_shift_; }
  std::uint64_t bytes() const { return sets_ * ways_ << line_shift_; }

  // Looks an address up, and makes its line the most recently used. A miss allocates the line.
  Lookup touch(std::uint64_t address);
  void invalidate(AddressRange range);
  // Pushes old lines out as if so many other bytes had passed through. Lines that nothing will ask
  // for stand in for those. The `spared` ranges stay, as if they were in use all the while.
  void age(double bytes, std::vector<AddressRange> spared = {});
  void drop_stand_ins();  // Leaves their ways empty.

 private:
  std::size_t set_of(std::uint64_t line) const;
  unsigned oldest_way(std::size_t first) const;
  void add_stand_ins(std::size_t set);

  unsigned line_shift_;
  std::uint32_t ways_;
  std::uint64_t sets_;
  std::uint32_t uses_ = 0;
  // A line's number plus 1, or 0 for an empty way. The Infinity Cache has millions of lines, so
  // these are allocated at the first use.
  std::vector<std::uint64_t> tags_;
  std::vector<Line> lines_;
  // How many stand-ins each set should have had, and has had. A set catches up when it is used.
  double stand_ins_due_ = 0;
  std::vector<AddressRange> spared_;
  std::vector<std::uint32_t> stand_ins_;
};

}  // namespace clscope::sim::timing
