// The tags of a set-associative cache, which replaces the line that was used longest ago.
#pragma once

#include <bit>
#include <vector>

#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

struct AddressRange {
  std::uint64_t first = 0;
  std::uint64_t bytes = 0;
};

class Cache {
 public:
  struct Line {
    Tick ready = 0;  // A hit on a line that is still on its way waits for it.
    std::uint32_t last_use = 0;
    std::uint16_t written = 0;     // A bit for each 16 bytes,
    std::uint16_t written_in = 0;  // in the launch of this number.
  };
  struct Lookup {
    Line& line;
    bool hit;
    bool evicted = false;
  };

  Cache(std::uint64_t bytes, std::uint32_t line_bytes, std::uint32_t ways);

  std::uint32_t line_bytes() const { return 1U << line_shift_; }
  std::uint64_t bytes() const { return sets_ * ways_ << line_shift_; }

  // A miss takes a line for the address.
  Lookup touch(std::uint64_t address);
  void drop(AddressRange range);
  // While it is set, groups that are not being timed are taken to have filled every line.
  void set_overrun(bool is_overrun) { is_overrun_ = is_overrun; }

 private:
  std::size_t first_way(std::uint64_t line) const;

  unsigned line_shift_;
  std::uint32_t ways_;
  std::uint64_t sets_;
  bool is_overrun_ = false;
  std::uint32_t uses_ = 0;
  std::vector<std::uint64_t> tags_;  // A line's number plus 1. Empty until the first use.
  std::vector<Line> lines_;
};

}  // namespace clscope::sim::timing
