// The tags of a set-associative cache. A miss replaces the line of its set that was used longest
// ago. It holds no data, since the executor computes every value.
//
// The ways of a set are searched, and their ages kept, 16 at a time with the host's SIMD.
#pragma once

#include <bit>
#include <utility>
#include <vector>

#include "sim/timing/memory/address_range.h"
#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

class Cache {
 public:
  struct Line {
    static constexpr std::uint16_t kLastLaunch = (1 << 14) - 1;

    Tick ready = 0;  // When its data arrives. A hit before then waits for it.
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
  Cache(Cache&&) = default;  // A copy would point to the original's last line.

  std::uint32_t line_bytes() const { return line_bytes_; }
  std::uint64_t bytes() const { return sets_ * set_ways_ << line_shift_; }

  // Looks an address up, and makes its line the most recently used. A miss allocates the line.
  // A cache that is never dirty need not read the line that it replaces, and so has no use for
  // `TellsOfVictim`, which gives `dirty_victim` and `replaced_stand_in`.
  template <bool TellsOfVictim = true>
  [[gnu::always_inline]] Lookup touch(std::uint64_t address) {
    const std::uint64_t tag = (address >> line_shift_) + 1;
    if (tag == last_tag_) return {*last_line_, true};
    const std::size_t set = set_of(tag - 1);
    if (is_behind_ && (blocks_.empty() || blocks_[set * set_blocks_].ageings != ageings_))
        [[unlikely]]
      catch_up(set);
    last_tag_ = tag;
    if (set_blocks_ == 1) return touch_set<1, TellsOfVictim>(set, tag);
    return set_blocks_ == 2 ? touch_set<2, TellsOfVictim>(set, tag)
                            : touch_set<0, TellsOfVictim>(set, tag);
  }
  // These have the host fetch what a touch() of the address will need: first its set, and a while
  // later its line.
  [[gnu::always_inline]] void prefetch_set(std::uint64_t address) const {
    if (!blocks_.empty())
      __builtin_prefetch(&blocks_[set_of(address >> line_shift_) * set_blocks_]);
  }
  [[gnu::always_inline]] void prefetch_line(std::uint64_t address) const {
    if (blocks_.empty()) return;
    const std::uint64_t number = address >> line_shift_;
    const std::size_t set = set_of(number);
    const Block& block = blocks_[set * set_blocks_];
    // The way that has the line, or else the one that it will replace.
    const unsigned ways = bits_of(block.hashes == hash_of(number + 1)) |
                          bits_of(block.ages == greatest_age_) << kBlockWays;
    __builtin_prefetch(ways_.data() + set * set_ways_ + std::countr_zero(ways) % kBlockWays);
  }
  void invalidate(AddressRange range);
  // Pushes old lines out as if so many other bytes had passed through. Lines that nothing will ask
  // for stand in for those. The `spared` ranges stay, as if they were in use all the while.
  void age(double bytes, std::vector<AddressRange> spared = {});
  void drop_stand_ins();  // Leaves their ways empty.

 private:
  static constexpr unsigned kBlockWays = 16;
  static constexpr std::uint64_t kStandIn = UINT64_MAX;  // A tag that no address has.

  template <class T>
  using ByWay = T __attribute__((ext_vector_type(kBlockWays)));
  struct alignas(64) Block {
    ByWay<std::uint16_t> hashes;  // Of the tags.
    // Each way's place in its set's order of use, from 0 for the latest. Empty ways come last, and
    // the lowest of them is the very last. Ways that the set lacks have 255.
    ByWay<std::uint8_t> ages;
    // In a set's first block: the stand-ins that it has had, as of so many calls of age().
    std::uint32_t stand_ins;
    std::uint32_t ageings;
  };
  struct Way {
    std::uint64_t tag = 0;  // The line's number plus 1, or 0 if the way is empty.
    Line line;
  };

  static unsigned bits_of(const auto& truths) {
    return __builtin_bit_cast(std::uint16_t, __builtin_convertvector(truths, ByWay<bool>));
  }
  static std::uint16_t hash_of(std::uint64_t tag) { return tag * 0x9e3779b97f4a7c15 >> 48; }

  // AMD does not publish how it picks a set. This hash fills the sets evenly from consecutive
  // lines, and lets no stride fall into one set. It keeps neighbouring lines in neighbouring sets,
  // by fours, so that lines which came in together leave together.
  std::size_t set_of(std::uint64_t line) const {
    if ((sets_ & (sets_ - 1)) == 0)
      return (line + set_step_ * scramble(line >> set_shift_)) & (sets_ - 1);
    return (line + set_step_ * scramble(line / sets_)) % sets_;
  }

  static void make_latest(Block* blocks, unsigned count, ByWay<std::uint8_t> age) {
    for (unsigned i = 0; i < count; ++i) {
      const ByWay<std::uint8_t> ages = blocks[i].ages;
      blocks[i].ages = (ages - __builtin_bit_cast(ByWay<std::uint8_t>, ages < age)) &
                       __builtin_bit_cast(ByWay<std::uint8_t>, ages != age);
    }
  }

  // `Blocks` is `set_blocks_`, or 0 to leave it open.
  template <unsigned Blocks, bool TellsOfVictim>
  [[gnu::always_inline]] Lookup touch_set(std::size_t set, std::uint64_t tag) {
    constexpr unsigned kTogether = Blocks == 2 ? 2 : 1;
    const unsigned count = Blocks != 0 ? Blocks : set_blocks_;
    Block* const blocks = &blocks_[set * count];
    Way* const ways = &ways_[set * set_ways_];
    const std::uint16_t hash = hash_of(tag);
    const ByWay<std::uint8_t> greatest_age = greatest_age_;
    const auto ways_where = [&](unsigned first, const auto& holds) __attribute__((always_inline)) {
      unsigned bits = 0;
      for (unsigned i = 0; i < kTogether; ++i) bits |= holds(blocks[first + i]) << i * kBlockWays;
      return bits;
    };
    for (unsigned first = 0; first < count; first += kTogether) {
      unsigned candidates =
          ways_where(first, [&](const Block& block) { return bits_of(block.hashes == hash); });
      for (; candidates != 0; candidates &= candidates - 1) {
        const unsigned way = first * kBlockWays + __builtin_ctz(candidates);
        if (way >= set_ways_ || ways[way].tag != tag) continue;
        make_latest(blocks, count, age_of(blocks, way));
        last_line_ = &ways[way].line;
        return {ways[way].line, true};
      }
    }
    unsigned oldest = 0;
    for (unsigned first = 0;; first += kTogether) {
      const unsigned found = ways_where(
          first, [&](const Block& block) { return bits_of(block.ages == greatest_age); });
      if (Blocks == 0 && found == 0) continue;
      oldest = first * kBlockWays + __builtin_ctz(found);
      break;
    }
    make_latest(blocks, count, greatest_age);
    reinterpret_cast<std::uint16_t*>(&blocks[oldest / kBlockWays].hashes)[oldest % kBlockWays] =
        hash;
    Way& way = ways[oldest];
    last_line_ = &way.line;
    if constexpr (!TellsOfVictim) {
      way = {tag};
      return {way.line, false};
    }
    const std::uint64_t victim = way.line.is_dirty ? (way.tag - 1) << line_shift_ : kNoVictim;
    way.line = {.replaced_stand_in = way.tag == kStandIn};
    way.tag = tag;
    return {way.line, false, victim};
  }

  static std::uint8_t& age_of(Block* blocks, unsigned way) {
    return reinterpret_cast<std::uint8_t*>(&blocks[way / kBlockWays].ages)[way % kBlockWays];
  }
  void catch_up(std::size_t set);
  void add_stand_ins(std::size_t set, std::uint32_t count);
  void empty_ways(std::size_t set, std::uint64_t first_tag, std::uint64_t tags);

  std::uint64_t last_tag_ = 0;  // That was touched, or 0. Touching it again changes nothing.
  Line* last_line_ = nullptr;
  ByWay<std::uint8_t> greatest_age_;
  std::uint32_t line_bytes_;
  unsigned line_shift_;
  std::uint32_t set_ways_;
  std::uint32_t set_blocks_;
  std::uint64_t sets_;
  unsigned set_shift_;
  std::uint64_t set_step_;
  bool is_behind_ = true;  // Whether some set may need catch_up().
  std::uint32_t ageings_ = 0;
  // The Infinity Cache has millions of lines, so these are allocated at the first use.
  std::vector<Block> blocks_;
  std::vector<Way> ways_;
  // How many stand-ins each set should have had. A set catches up when it is used.
  double stand_ins_due_ = 0;
  std::vector<AddressRange> spared_;
};

}  // namespace clscope::sim::timing
