#include <catch2/catch.hpp>
#include <numeric>

#include "tests/sim/timing/card.h"

namespace clscope::tests {
namespace {

using sim::Counter;

constexpr const char* kTiled = R"(
kernel void k(global float* out, global const float* in, global int* total) {
  local float tile[256];
  const int l = get_local_id(0);
  tile[l] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int i = 0; i < l; ++i) sum += native_sqrt(tile[i] + l);
  out[get_global_id(0)] = sum + atomic_inc(total + l % 3);
})";

sim::Launch tiled(Card& card) {
  return card.compile(kTiled).launch(16384, 256,
                                     {card.words(16384), card.words(16384), card.words(3)});
}

TEST_CASE("Cycles by cause, by line and by both sum to the whole") {
  Card card(GENERATE(from_range(kFamilies)));
  const sim::LaunchTiming timing = card.time(tiled(card), {.details = true});
  const auto sum = [](const results::Named<std::uint64_t>& causes) {
    return std::accumulate(causes.begin(), causes.end(), 0ULL,
                           [](auto total, const auto& cause) { return total + cause.second; });
  };
  CHECK(sum(timing.causes) == timing.cycles);
  std::uint64_t cycles = 0;
  std::uint64_t instructions = 0;
  for (const results::LineCycles& line : timing.lines) {
    CHECK(sum(line.causes) == line.cycles);
    CHECK((line.causes[sim::Cause::atomic] == 0 || line.line == 9));
    cycles += line.cycles;
    instructions += line.wave_instructions;
  }
  CHECK(cycles == timing.cycles);
  CHECK(instructions == timing.wave_instructions);
  CHECK(timing.causes[sim::Cause::barrier] > 0);
  CHECK(timing.causes[sim::Cause::atomic] > 0);
  CHECK(timing.counters[Counter::barriers] == timing.counters[Counter::waves]);
}

TEST_CASE("Each variable's traffic is counted, with the level that served it") {
  Card card(GENERATE(from_range(kFamilies)));
  const sim::LaunchTiming timing = card.time(tiled(card));
  const auto traffic = [&](const char* name) {
    const auto found = std::ranges::find(timing.traffic, name, &results::Traffic::name);
    REQUIRE(found != timing.traffic.end());
    return *found;
  };
  CHECK(traffic("in").reads == 16384);
  CHECK(traffic("in").served[sim::Level::vram] == 4 * 16384);
  CHECK(traffic("out").written_bytes == 4 * 16384);
  CHECK(traffic("total").atomics == 16384);
  CHECK(traffic("tile").writes == 16384);
  CHECK(traffic("tile").served[sim::Level::lds] == 4 * 64 * (255 * 256 / 2));
}

TEST_CASE("Details show one wave's lanes, and the waves of one unit over time") {
  Card card("hd7970");
  const sim::LaunchTiming timing = card.time(tiled(card), {.details = true});
  const auto read =
      std::ranges::find(timing.details->accesses, "in", &results::AccessSample::variable);
  REQUIRE(read != timing.details->accesses.end());
  REQUIRE(read->lanes.size() == 64);
  CHECK(read->cost == 4);
  CHECK(read->lanes[63].address - read->lanes[0].address == 252);
  const auto write =
      std::ranges::find(timing.details->accesses, "tile", &results::AccessSample::variable);
  REQUIRE(write != timing.details->accesses.end());
  CHECK(write->lanes[37].bank == 5);

  REQUIRE(!timing.details->waves.empty());
  std::map<std::uint32_t, std::uint64_t> ends;
  for (const results::WaveSpan& span : timing.details->waves) {
    if (ends.contains(span.wave)) CHECK(span.start == ends[span.wave]);
    ends[span.wave] = span.end;
  }
  CHECK(ends.size() == 8);
  CHECK(timing.compute_units.at(31).groups == 2);
  CHECK(Card("hd7970").time(tiled(card)).cycles == timing.cycles);
}

}  // namespace
}  // namespace clscope::tests
