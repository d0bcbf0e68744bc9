#include "sim/timing/memory/cache.h"

#include <utility>

namespace clscope::sim::timing {

Cache::Cache(std::uint64_t bytes, std::uint32_t line_bytes, std::uint32_t ways)
    : line_shift_(std::countr_zero(line_bytes)),
      ways_(std::clamp<std::uint64_t>(bytes / line_bytes, 1, ways)),
      sets_(std::max<std::uint64_t>(bytes / line_bytes / ways_, 1)) {}

// AMD does not publish how it picks a set. This hash fills the sets evenly from consecutive lines,
// and lets no stride fall into one set.
std::size_t Cache::first_way_of_set(std::uint64_t line) const {
  if (std::has_single_bit(sets_)) {
    return ((line + scramble(line >> std::countr_zero(sets_))) & (sets_ - 1)) * ways_;
  }
  return (line + scramble(line / sets_)) % sets_ * ways_;
}

Cache::Lookup Cache::touch(std::uint64_t address) {
  if (tags_.empty()) {
    tags_.resize(sets_ * ways_);
    lines_.resize(tags_.size());
  }
  const std::uint64_t number = address >> line_shift_;
  const std::size_t first = first_way_of_set(number);
  std::uint64_t* tags = &tags_[first];
  Line* lines = &lines_[first];
  ++uses_;
  for (unsigned way = 0; way < ways_; ++way) {
    if (tags[way] != number + 1) continue;
    lines[way].last_use = uses_;
    return {lines[way], true};
  }
  std::uint64_t oldest = UINT64_MAX;  // The last use in the high half, and the way in the low.
  for (unsigned way = 0; way < ways_; ++way) {
    oldest = std::min(oldest, std::uint64_t{lines[way].last_use} << 32 | way);
  }
  const auto way = static_cast<std::uint32_t>(oldest);
  const bool evicts = std::exchange(tags[way], number + 1) != 0;
  lines[way] = {.last_use = uses_};
  return {lines[way], false, evicts || is_assumed_full_};
}

void Cache::invalidate(AddressRange range) {
  if (tags_.empty() || range.bytes == 0) return;
  const std::uint64_t first = range.first >> line_shift_;
  const std::uint64_t count = ((range.first + range.bytes - 1) >> line_shift_) - first + 1;
  const auto invalidate_ways = [&](std::size_t from, std::size_t to) {
    for (std::size_t way = from; way < to; ++way) {
      if (tags_[way] - 1 - first >= count) continue;
      tags_[way] = 0;
      lines_[way] = {};
    }
  };
  if (count >= sets_) {
    invalidate_ways(0, tags_.size());
    return;
  }
  for (std::uint64_t line = first; line < first + count; ++line) {
    const std::size_t way = first_way_of_set(line);
    invalidate_ways(way, way + ways_);
  }
}

}  // namespace clscope::sim::timing
