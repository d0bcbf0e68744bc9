#include "support/byte_set.h"

#include <algorithm>
#include <catch2/catch.hpp>
#include <random>
#include <span>

using clscope::support::ByteSet;

namespace {

constexpr std::uint64_t kPage = 32768;
constexpr std::uint64_t kSpan = 4 * kPage;
constexpr std::uint64_t kBase = 1ULL << 40;

// A set, beside a flag for each address from kBase on.
struct Modelled {
  void add(std::uint64_t first, std::uint64_t count) {
    set.add(kBase + first, count);
    std::fill_n(flags.begin() + first, count, true);
  }
  bool agrees() const {
    for (std::uint64_t at = 0; at < kSpan; ++at) {
      if (set.bits(kBase + at, 1) != flags[at]) return false;
    }
    return std::cmp_equal(set.size(), std::ranges::count(flags, true));
  }

  ByteSet set;
  std::vector<std::uint8_t> flags = std::vector<std::uint8_t>(kSpan);
};

// A start and a length: from nothing to two pages, and often at the edge of a page.
std::pair<std::uint64_t, std::uint64_t> random_run(std::mt19937& random) {
  const std::uint64_t first =
      random() % 3 == 0 ? (1 + random() % 3) * kPage - random() % 3 : random() % kSpan;
  return {first, std::min<std::uint64_t>(kSpan - first, random() % (2ULL << random() % 16))};
}

}  // namespace

TEST_CASE("a byte set holds what was added") {
  std::mt19937 random(GENERATE(range(0, 10)));
  Modelled both;
  for (int round = 0; round < 60; ++round) {
    const auto [start, length] = random_run(random);
    both.add(start, length);
    const auto [first, count] = random_run(random);
    const std::span flags = std::span(both.flags).subspan(first, count);
    CHECK(both.set.has_any(kBase + first, count) == (std::ranges::count(flags, true) != 0));
    const unsigned few = std::min<std::uint64_t>(count, 64);
    std::uint64_t bits = 0;
    for (unsigned bit = 0; bit < few; ++bit) bits |= std::uint64_t{flags[bit]} << bit;
    if (few != 0) CHECK(both.set.bits(kBase + first, few) == bits);
  }
  CHECK(both.agrees());
}

TEST_CASE("a byte set takes over a shifted part of another") {
  std::mt19937 random(GENERATE(range(0, 10)));
  Modelled source;
  Modelled target;
  for (int round = 0; round < 30; ++round) {
    const auto [start, length] = random_run(random);
    source.add(start, length);
    const auto [first, count] = random_run(random);
    const std::uint64_t from = random() % (kSpan - count + 1);
    target.set.add_from(source.set, kBase + from, kBase + first, count);
    for (std::uint64_t at = 0; at < count; ++at)
      target.flags[first + at] |= source.flags[from + at];
  }
  CHECK(target.agrees());
}

TEST_CASE("byte sets are compared to the byte") {
  const std::uint64_t gap = GENERATE(as<std::uint64_t>(), 0, 63, 64, kPage - 1, kPage, kSpan - 1);
  Modelled most;
  most.add(0, gap);
  most.add(gap + 1, kSpan - gap - 1);
  Modelled few;
  few.add(gap, 1);
  CHECK(most.agrees());
  CHECK_FALSE(most.set.intersects(few.set));
  CHECK_FALSE(few.set.intersects(most.set));
  few.add(gap ^ 1, 1);
  CHECK(most.set.intersects(few.set));
  CHECK_FALSE(most.set.covers(few.set));
  most.add(gap, 1);
  CHECK(most.set.covers(few.set));
  CHECK_FALSE(few.set.covers(most.set));
}
