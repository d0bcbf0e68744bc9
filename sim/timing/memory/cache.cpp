#include "sim/timing/memory/cache.h"

#include <array>
#include <span>

namespace clscope::sim::timing {
namespace {

constexpr std::uint64_t kLargeCacheSets = 4096;
constexpr unsigned kMostWays = 256;

}  // namespace

Cache::Cache(std::uint64_t bytes, std::uint32_t line_bytes, std::uint32_t ways)
    : line_bytes_(line_bytes),
      line_shift_(std::countr_zero(line_bytes)),
      set_ways_(std::clamp<std::uint64_t>(bytes / line_bytes, 1, ways)),
      set_blocks_((set_ways_ + kBlockWays - 1) / kBlockWays),
      sets_(std::max<std::uint64_t>(bytes / line_bytes / set_ways_, 1)),
      set_shift_(std::countr_zero(sets_)),
      set_step_(sets_ >= kLargeCacheSets ? 4 : 1) {
  greatest_age_ = static_cast<std::uint8_t>(set_ways_ - 1);
}

void Cache::age(double bytes, std::vector<AddressRange> spared) {
  spared_ = std::move(spared);
  stand_ins_due_ += std::min<double>(bytes / line_bytes() / sets_, set_ways_);
  ++ageings_;
  is_behind_ = true;
  last_tag_ = 0;
}

void Cache::catch_up(std::size_t set) {
  if (blocks_.empty()) {
    ways_.resize(sets_ * set_ways_);
    blocks_.resize(sets_ * set_blocks_);
    for (unsigned way = 0; way < set_blocks_ * kBlockWays; ++way)
      age_of(blocks_.data(), way) = way < set_ways_ ? set_ways_ - 1 - way : kMostWays - 1;
    for (std::size_t i = set_blocks_; i < blocks_.size(); ++i)
      blocks_[i] = blocks_[i - set_blocks_];
    is_behind_ = ageings_ != 0;
  }
  Block& block = blocks_[set * set_blocks_];
  block.ageings = ageings_;
  // A fraction of a line goes to that share of the sets.
  const auto due = static_cast<std::uint32_t>(stand_ins_due_ + scramble(set / 4) / 0x1p32);
  if (const std::uint32_t missing = due - std::exchange(block.stand_ins, due); missing != 0)
    add_stand_ins(set, missing);
}

// They take the places of the oldest lines, and are younger than all but what is spared.
void Cache::add_stand_ins(std::size_t set, std::uint32_t count) {
  Block* const blocks = &blocks_[set * set_blocks_];
  Way* const ways = &ways_[set * set_ways_];
  const auto renew = [&](unsigned way) { make_latest(blocks, set_blocks_, age_of(blocks, way)); };
  if (count >= set_ways_ && spared_.empty()) {
    for (unsigned way = 0; way < set_ways_; ++way) {
      ways[way] = {kStandIn};
      age_of(blocks, way) = set_ways_ - 1 - way;
    }
    return;
  }
  std::array<std::uint8_t, kMostWays> chosen;
  unsigned kept = 0;
  for (unsigned way = 0; way < set_ways_ && !spared_.empty(); ++way) {
    const std::uint64_t address = (ways[way].tag - 1) << line_shift_;
    if (std::ranges::none_of(
            spared_, [&](AddressRange range) { return address - range.first < range.bytes; }))
      continue;
    renew(way);
    chosen[kept++] = way;
  }
  const unsigned least_age = set_ways_ - std::min(count, set_ways_ - kept);
  unsigned end = kept;
  for (unsigned way = 0; way < set_ways_; ++way) {
    if (age_of(blocks, way) >= least_age) chosen[end++] = way;
  }
  for (unsigned i = kept; i < end; ++i) {
    ways[chosen[i]] = {kStandIn};
    renew(chosen[i]);
  }
  for (unsigned i = 0; i < kept; ++i) renew(chosen[i]);
}

// Those whose tags are among so many from the first on.
void Cache::empty_ways(std::size_t set, std::uint64_t first_tag, std::uint64_t tags) {
  const std::span<Way> ways(&ways_[set * set_ways_], set_ways_);
  const auto is_named = [&](const Way& way) { return way.tag - first_tag < tags; };
  if (std::ranges::none_of(ways, is_named)) return;
  Block* const blocks = &blocks_[set * set_blocks_];
  std::array<std::uint8_t, kMostWays> by_age;
  for (unsigned way = 0; way < set_ways_; ++way) {
    if (is_named(ways[way])) ways[way] = {};
    by_age[age_of(blocks, way)] = way;
  }
  unsigned next_young = 0;
  unsigned next_old = set_ways_;
  for (unsigned i = 0; i < set_ways_; ++i) {
    if (ways[by_age[i]].tag != 0) age_of(blocks, by_age[i]) = next_young++;
    if (ways[i].tag == 0) age_of(blocks, i) = --next_old;
  }
  last_tag_ = 0;
}

void Cache::drop_stand_ins() {
  for (std::size_t set = 0; set < sets_ && ageings_ != 0 && !blocks_.empty(); ++set) {
    catch_up(set);
    empty_ways(set, kStandIn, 1);
    blocks_[set * set_blocks_].stand_ins = blocks_[set * set_blocks_].ageings = 0;
  }
  stand_ins_due_ = 0;
  ageings_ = 0;
  is_behind_ = blocks_.empty();
  last_tag_ = 0;
}

void Cache::invalidate(AddressRange range) {
  if (blocks_.empty() || range.bytes == 0) return;
  const std::uint64_t first = range.first >> line_shift_;
  const std::uint64_t count = ((range.first + range.bytes - 1) >> line_shift_) - first + 1;
  for (std::uint64_t i = 0; i < std::min(count, sets_); ++i)
    empty_ways(count >= sets_ ? i : set_of(first + i), first + 1, count);
}

}  // namespace clscope::sim::timing
