#include "sim/timing/memory/cache.h"

#include <catch2/catch.hpp>
#include <random>

#include "sim/timing/memory/mshrs.h"

namespace clscope::sim::timing {
namespace {

// Touches lines of 64 bytes by their numbers. Gives H for a hit, M for a miss that found an empty
// way, and E for a miss that evicted, which shows because every line is left dirty.
std::string touch(Cache& cache, std::initializer_list<std::uint64_t> lines) {
  std::string outcomes;
  for (const std::uint64_t line : lines) {
    const Cache::Lookup lookup = cache.touch(64 * line);
    outcomes += lookup.hit ? 'H' : lookup.dirty_victim != Cache::kNoVictim ? 'E' : 'M';
    lookup.line.is_dirty = true;
  }
  return outcomes;
}

unsigned hits(Cache& cache, unsigned count, std::uint64_t stride) {
  unsigned total = 0;
  for (unsigned i = 0; i < count; ++i) total += cache.touch(i * stride).hit ? 1 : 0;
  return total;
}

TEST_CASE("A line holds the bytes of one aligned block, and keeps its state until it is replaced") {
  Cache cache(64, 64, 1);
  cache.touch(128).line.ready = 500;
  CHECK(cache.touch(191).hit);
  CHECK(cache.touch(191).line.ready == 500);
  CHECK(!cache.touch(192).hit);
  CHECK(cache.touch(128).line.ready == 0);
}

TEST_CASE("A miss replaces the line that was used longest ago") {
  Cache cache(256, 64, 4);  // One set. The comments list its lines, the oldest first.
  CHECK(touch(cache, {1, 2, 3, 4}) == "MMMM");  // 1 2 3 4
  CHECK(touch(cache, {1}) == "H");              // 2 3 4 1
  CHECK(touch(cache, {5}) == "E");              // 3 4 1 5
  CHECK(touch(cache, {1, 3}) == "HH");          // 4 5 1 3
  CHECK(touch(cache, {2, 4}) == "EE");          // 1 3 2 4
  CHECK(touch(cache, {1, 3, 2, 4, 5}) == "HHHHE");
}

TEST_CASE("A set of any number of ways hits as a list in the order of use does") {
  const unsigned ways = GENERATE(1, 3, 16, 17, 32, 48, 256);
  Cache cache(ways * 64, 64, ways);
  std::vector<std::uint64_t> held;  // The oldest first.
  std::mt19937 random(ways);
  for (int step = 0; step < 5000; ++step) {
    const std::uint64_t line = random() % (2 * ways);
    const bool was_held = std::erase(held, line) != 0;
    if (step % 16 == 0) {
      cache.invalidate({line * 64, 1});
      continue;
    }
    REQUIRE(cache.touch(line * 64).hit == was_held);
    held.push_back(line);
    if (held.size() > ways) held.erase(held.begin());
  }
}

TEST_CASE("A loop over as many lines as a cache has always hits, and over twice as many never") {
  // 16 KiB of 4 ways is 64 sets, and 12 KiB is 48, which is no power of two.
  const unsigned lines = GENERATE(256, 192);
  Cache cache(lines * 64, 64, 4);
  CHECK(hits(cache, lines, 64) == 0);
  CHECK(hits(cache, lines, 64) == lines);
  // Each set now sees 8 lines in rotation, so each has been replaced before it comes round again.
  hits(cache, 2 * lines, 64);
  CHECK(hits(cache, 2 * lines, 64) == 0);
}

TEST_CASE("A stride of the number of sets does not fall into one set") {
  // Without a hash these 16 lines would share the 4 ways of one set, and none would hit.
  Cache cache(16384, 64, 4);
  hits(cache, 16, 64 * 64);
  CHECK(hits(cache, 16, 64 * 64) == 16);
}

TEST_CASE("Invalidating drops every line that a range touches, and no other") {
  // A range of fewer lines than there are sets is looked up, and otherwise all tags are scanned.
  const unsigned ways = GENERATE(1, 16);
  Cache cache(1024, 64, ways);
  touch(cache, {0, 1, 2, 3, 4});
  cache.invalidate({127, 66});  // From the last byte of line 1 to the first of line 3.
  cache.invalidate({256, 0});
  CHECK(touch(cache, {0, 1, 2, 3, 4}) == "HMMMH");
}

TEST_CASE("A miss names the line that it pushes out, if that is dirty") {
  Cache cache(64, 64, 1);
  cache.touch(640).line.is_dirty = true;
  CHECK(cache.touch(64).dirty_victim == 640);
  CHECK(cache.touch(128).dirty_victim == Cache::kNoVictim);
}

TEST_CASE("Ageing pushes out the oldest lines that are not spared") {
  Cache cache(256, 64, 4);
  touch(cache, {1, 2, 3, 4});
  cache.age(128, {{64, 64}});  // Two stand-ins take the places of 2 and 3.
  CHECK(touch(cache, {1, 4}) == "HH");
  CHECK(cache.touch(2 * 64).line.replaced_stand_in);
  cache.drop_stand_ins();
  CHECK(!cache.touch(3 * 64).line.replaced_stand_in);
  CHECK(touch(cache, {1, 2, 3, 4}) == "HHHH");
}

TEST_CASE("Two MSHRs let two misses overlap") {
  // Misses of 100 ticks are all issued at 0. The third has to wait for the first.
  Mshrs mshrs(2);
  std::vector<Tick> done(5);
  for (Tick& miss : done) miss = mshrs.allocate() += 100;
  CHECK(done == std::vector<Tick>{100, 100, 200, 200, 300});
  CHECK(mshrs.next_free() == 200);
}

}  // namespace
}  // namespace clscope::sim::timing
