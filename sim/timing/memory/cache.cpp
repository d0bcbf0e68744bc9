#include "sim/timing/memory/cache.h"

#include <utility>

namespace clscope::sim::timing {
namespace {

constexpr std::uint64_t kStandIn = UINT64_MAX;  // A tag that no address has.
constexpr std::uint64_t kLargeCacheSets = 4096;

}  // namespace

Cache::Cache(std::uint64_t bytes, std::uint32_t line_bytes, std::uint32_t ways)
    : line_shift_(std::countr_zero(line_bytes)),
      ways_(std::clamp<std::uint64_t>(bytes / line_bytes, 1, ways)),
      sets_(std::max<std::uint64_t>(bytes / line_bytes / ways_, 1)) {}

// AMD does not publish how it picks a set. This hash fills the sets evenly from consecutive lines,
// and lets no stride fall into one set. It keeps neighbouring lines in neighbouring sets, by fours,
// so that lines which came in together leave together.
inline std::size_t Cache::set_of(std::uint64_t line) const {
  const std::uint64_t step = sets_ >= kLargeCacheSets ? 4 : 1;
  if (std::has_single_bit(sets_))
    return (line + step * scramble(line >> std::countr_zero(sets_))) & (sets_ - 1);
  return (line + step * scramble(line / sets_)) % sets_;
}

inline unsigned Cache::oldest_way(std::size_t first) const {
  std::uint64_t oldest = UINT64_MAX;  // The last use in the high half, and the way in the low.
  for (unsigned way = 0; way < ways_; ++way)
    oldest = std::min(oldest, std::uint64_t{lines_[first + way].last_use} << 32 | way);
  return static_cast<std::uint32_t>(oldest);
}

void Cache::age(double bytes, std::vector<AddressRange> spared) {
  spared_ = std::move(spared);
  stand_ins_.resize(sets_);
  stand_ins_due_ += std::min<double>(bytes / line_bytes() / sets_, ways_);
}

void Cache::add_stand_ins(std::size_t set) {
  // A fraction of a line goes to that share of the sets.
  const auto due = static_cast<std::uint32_t>(stand_ins_due_ + scramble(set / 4) / 0x1p32);
  const std::uint32_t missing = due - std::exchange(stand_ins_[set], due);
  if (missing == 0) return;
  const std::size_t first = set * ways_;
  const std::uint32_t last_use = ++uses_;  // Younger than all but what is spared.
  std::uint32_t kept = 0;
  for (std::size_t way = first; way < first + ways_ && !spared_.empty(); ++way) {
    const std::uint64_t address = (tags_[way] - 1) << line_shift_;
    if (std::ranges::none_of(
            spared_, [&](AddressRange range) { return address - range.first < range.bytes; }))
      continue;
    lines_[way].last_use = ++uses_;
    ++kept;
  }
  for (std::uint32_t i = 0; i < std::min(missing, ways_ - kept); ++i) {
    const std::size_t way = first + (missing >= ways_ && kept == 0 ? i : oldest_way(first));
    tags_[way] = kStandIn;
    lines_[way] = {.last_use = last_use};
  }
}

void Cache::drop_stand_ins() {
  for (std::size_t set = 0; set < stand_ins_.size() && !tags_.empty(); ++set) {
    add_stand_ins(set);
    for (std::size_t way = set * ways_; way < (set + 1) * ways_; ++way) {
      if (tags_[way] != kStandIn) continue;
      tags_[way] = 0;
      lines_[way] = {};
    }
  }
  stand_ins_.clear();
  stand_ins_due_ = 0;
}

Cache::Lookup Cache::touch(std::uint64_t address) {
  if (tags_.empty()) {
    tags_.resize(sets_ * ways_);
    lines_.resize(tags_.size());
  }
  const std::uint64_t number = address >> line_shift_;
  const std::size_t set = set_of(number);
  if (!stand_ins_.empty()) add_stand_ins(set);
  std::uint64_t* tags = &tags_[set * ways_];
  Line* lines = &lines_[set * ways_];
  ++uses_;
  for (unsigned way = 0; way < ways_; ++way) {
    if (tags[way] != number + 1) continue;
    lines[way].last_use = uses_;
    return {lines[way], true};
  }
  const unsigned way = oldest_way(set * ways_);
  const std::uint64_t victim = std::exchange(tags[way], number + 1);
  const Line old =
      std::exchange(lines[way], {.last_use = uses_, .replaced_stand_in = victim == kStandIn});
  return {lines[way], false, old.is_dirty ? (victim - 1) << line_shift_ : kNoVictim};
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
    const std::size_t way = set_of(line) * ways_;
    invalidate_ways(way, way + ways_);
  }
}

}  // namespace clscope::sim::timing
