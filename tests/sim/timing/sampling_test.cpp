#include <catch2/catch.hpp>

#include "card.h"

namespace clscope::tests {
namespace {

using sim::Counter;

// Each work-item makes TRIPS trips, and counts them.
constexpr const char* kWork = R"(
kernel void k(global uint* out, global const uint* table) {
  const uint i = get_global_id(0), n = get_global_size(0);
  uint x = i, trips = 0;
  for (; trips < TRIPS; ++trips) x = x * x + STEP;
  out[i] = trips + (x == 12345);
})";
constexpr unsigned kItems = 1 << 22;

TEST_CASE("A sample gives the whole launch's time within 3%, and all its results") {
  const std::string options =
      GENERATE("-DTRIPS=1 -DSTEP=table[i]+table[i^1024]+table[i^2048]+table[i^4096]+table[i^8192]",
               "-DTRIPS=i/(n/64) -DSTEP=1", "-DTRIPS=(i/4096%61==7?400:2) -DSTEP=1",
               "-DTRIPS=1 -DSTEP=table[i*2654435761u%65536]",
               "-DTRIPS=1 -DSTEP=table[(i*i*2654435761u>>12)%65536]");
  const std::string name = GENERATE(from_range(kFamilies));
  CAPTURE(name, options);
  const auto run = [&](bool sampling) {
    Card card(name, {"compute_units=4"});
    std::vector<std::uint32_t> out(kItems);
    const sim::Launch launch =
        card.compile(kWork, options)
            .launch(kItems, 256,
                    {buffer(out),
                     card.words(options.find("65536") != std::string::npos ? 65536 : kItems)});
    return std::pair(card.time(launch, {.sampling = sampling}), std::move(out));
  };
  const auto [sampled, results] = run(true);
  const auto [whole, expected] = run(false);
  // A loop whose length depends on the group has so small a launch timed whole.
  CHECK((options.starts_with("-DTRIPS=1 ") ? sampled.simulated_fraction < 0.7
                                           : sampled.simulated_fraction == 1));
  CHECK(whole.simulated_fraction == 1);
  CHECK(sampled.cycles == Approx(whole.cycles).epsilon(0.03));
  CHECK(sampled.wave_instructions == whole.wave_instructions);
  CHECK((results == expected));
}

// Runs the launch on a fresh card of 4 compute units. TRIPS and STEP are as in kWork.
sim::LaunchTiming time_work(const std::string& options, const sim::TimingOptions& how,
                            unsigned items = kItems) {
  Card card("hd7970", {"compute_units=4"});
  return card.time(
      card.compile(kWork, options).launch(items, 256, {card.words(items), card.words(items)}), how);
}

TEST_CASE("Groups that differ only in their addresses are timed within 3%") {
  const std::string options = "-DTRIPS=1 -DSTEP=table[i*2654435761u%(i/(n/100)==43?n:1024)]";
  const double whole = time_work(options, {.sampling = false}).cycles;
  CHECK(time_work(options, {}).cycles == Approx(whole).epsilon(0.03));
  CHECK(time_work(options, {.estimate = true}).cycles == Approx(whole).epsilon(0.1));
}

TEST_CASE("One slow group sets the time, and an estimate that may have missed it says so") {
  const std::string options = "-DTRIPS=(i/256==n/256*3/4?100000:1) -DSTEP=1";
  const sim::LaunchTiming whole = time_work(options, {.sampling = false}, 4 * kItems);
  const sim::LaunchTiming timed = time_work(options, {}, 4 * kItems);
  CHECK(timed.cycles == Approx(whole.cycles).epsilon(0.03));
  CHECK(timed.unsure == false);
  CHECK(time_work(options, {.estimate = true}, 4 * kItems).unsure == true);
  CHECK(time_work("-DTRIPS=1 -DSTEP=table[i]", {.estimate = true}).unsure == false);
}

TEST_CASE("A slow group that was executed but not timed still holds up the launch") {
  // With so many groups the sample stays a sample.
  const auto cycles = [](unsigned slow_trips) {
    const sim::LaunchTiming timing =
        time_work("-DSTEP=1 -DTRIPS=(i/256==n/256*3/4+5?" + std::to_string(slow_trips) + ":32)", {},
                  8 * kItems);
    REQUIRE(timing.simulated_fraction < 0.5);
    return timing.cycles;
  };
  const double alone = time_work("-DSTEP=1 -DTRIPS=(i/256==0?1000000:32)", {}, 256).cycles;
  CHECK(cycles(1000000) == Approx(0.75 * cycles(33) + alone).epsilon(0.1));
}

TEST_CASE("An estimate executes only its sample, and reuses the timing of an equal launch") {
  Card card("hd7970");
  std::vector<std::uint32_t> out(kItems);
  const sim::Launch launch = card.compile(kWork, "-DTRIPS=1 -DSTEP=table[i]")
                                 .launch(kItems, 256, {buffer(out), card.words(kItems)});
  const sim::LaunchTiming first = card.time(launch, {.estimate = true});
  CHECK(!first.reused);
  CHECK(std::ranges::count(out, 1) == Approx(first.simulated_fraction * kItems).epsilon(0.2));
  CHECK(first.simulated_fraction < 0.6);
  card.time(launch, {.estimate = true});
  const sim::LaunchTiming third = card.time(launch, {.estimate = true});
  CHECK(third.reused);
  CHECK(third.cycles == Approx(first.cycles).epsilon(0.01));
  sim::Launch other = launch;
  other.global_size[0] /= 2;
  CHECK(!card.time(other, {.estimate = true}).reused);
  CHECK(!card.time(launch, {}).reused);
}

// Launches it again and again, and gives an R for each launch that was reused and a T for the
// others.
std::string repeat(Card& card, const sim::Launch& launch, unsigned times,
                   const sim::TimingOptions& options = {}) {
  std::string outcomes;
  while (outcomes.size() < times) outcomes += card.time(launch, options).reused ? 'R' : 'T';
  return outcomes;
}

constexpr const char* kRepeated = R"(
kernel void k(global uint* out, global const uint* table) {
  const uint i = get_global_id(0);
  uint x = i;
  for (uint trip = 0; trip < TRIPS; ++trip) x = x * x + STEP;
  out[i] += 1 + (x == 12345);
})";
constexpr unsigned kFewItems = 1 << 14;

void time_a_million_instructions(Card& card) {
  card.time(card.compile(kRepeated, "-DTRIPS=4000 -DSTEP=1")
                .launch(kFewItems, 256, {card.words(kFewItems), card.words(1)}),
            {});
}

TEST_CASE("A short run is timed in full, however often it repeats a launch") {
  Card card("hd7970", {"compute_units=4"});
  const sim::Launch launch =
      card.compile(kRepeated, "-DTRIPS=16 -DSTEP=table[i]")
          .launch(kFewItems, 256, {card.words(kFewItems), card.words(kFewItems)});
  CHECK(repeat(card, launch, 12) == std::string(12, 'T'));
}

TEST_CASE("A tiny launch is reused too, once there have been a thousand") {
  Card card("hd7970", {"compute_units=4"});
  const sim::Launch launch =
      card.compile(kRepeated, "-DTRIPS=1 -DSTEP=1").launch(64, 64, {card.words(64), card.words(1)});
  CHECK(repeat(card, launch, 1000) == std::string(1000, 'T'));
  CHECK(std::ranges::count(repeat(card, launch, 200), 'R') > 150);
}

TEST_CASE("A repeated launch is executed once each time, and timed only until it has settled") {
  const std::string options = GENERATE("-DTRIPS=16 -DSTEP=table[i]", "-DTRIPS=table[i] -DSTEP=1");
  Card card("hd7970", {"compute_units=4"});
  time_a_million_instructions(card);
  std::vector<std::uint32_t> out(kFewItems);
  const sim::Launch launch =
      card.compile(kRepeated, options)
          .launch(kFewItems, 256, {buffer(out), card.words(std::vector(kFewItems, 16U))});
  // The first follows another launch than the rest do. Work that depends on data is known only
  // from the first repeat on. Then three timings must agree, and later it is checked.
  const std::string settling = options.ends_with("STEP=1") ? "TTTTT" : "TTTT";
  const std::string expected = settling + std::string(32, 'R') + "TR";
  CHECK(repeat(card, launch, expected.size()) == expected);
  const sim::LaunchTiming reused = card.time(launch, {});
  CHECK(repeat(card, launch, 6, {.sampling = false}) == "TTTTTT");
  CHECK(reused.cycles == Approx(card.time(launch).cycles).epsilon(0.02));
  CHECK(std::ranges::count(out, expected.size() + 8) == kFewItems);
}

TEST_CASE("A repeated launch is timed again as soon as its data makes it other work") {
  const bool changes_trips = GENERATE(true, false);
  Card card("rx5700xt", {"compute_units=4"});
  time_a_million_instructions(card);
  std::vector<std::uint32_t> out(kFewItems);
  std::vector<std::uint32_t> table(kFewItems, 16);
  const sim::Launch launch =
      card.compile(kRepeated, changes_trips ? "-DTRIPS=table[i] -DSTEP=1"
                                            : "-DTRIPS=16 -DSTEP=table[(table[i]+trip)%16384]")
          .launch(kFewItems, 256, {buffer(out), buffer(table)});
  REQUIRE(repeat(card, launch, 8).back() == 'R');
  const double before = card.time(launch, {}).cycles;
  const std::vector<std::uint32_t> first_table = table;
  for (std::uint32_t i = 0; i < kFewItems; ++i) table[i] = changes_trips ? 64 : i * 997;
  const sim::LaunchTiming after = card.time(launch, {});
  CHECK(!after.reused);
  CHECK(after.cycles > 1.2 * before);
  std::ranges::copy(first_table, table.begin());
  CHECK(card.time(launch, {}).cycles == Approx(before).epsilon(0.03));
  CHECK(std::ranges::count(out, 11) == kFewItems);
}

TEST_CASE("A launch finds the caches as the reused launches before it would have left them") {
  Card card("hd7970", {"compute_units=4", "l2.size_kib=96"});
  time_a_million_instructions(card);
  const Compiled& compiled = card.compile(kRepeated, "-DTRIPS=16 -DSTEP=table[i]");
  const auto over_new_buffers = [&](unsigned items) {
    return compiled.launch(items, 256, {card.words(items), card.words(items)});
  };
  const sim::Launch large = over_new_buffers(4 * kFewItems);
  const sim::Launch small = over_new_buffers(kFewItems / 4);
  for (int round = 0; round < 8; ++round) {
    card.time(small, {.sampling = false});
    card.time(large, {});
  }
  card.time(small, {.sampling = false});
  REQUIRE(card.time(large, {}).reused);
  CHECK(card.time(small, {.sampling = false}).counters[Counter::vram_read_bytes] == 2 * kFewItems);
}

TEST_CASE("A sampled launch leaves the Infinity Cache as the whole would") {
  const bool fits = GENERATE(true, false);
  Card card("rx6900xt", {"compute_units=8",
                         fits ? "infinity_cache.size_kib=65536" : "infinity_cache.size_kib=8192"});
  const sim::Launch launch = card.compile(kWork, "-DTRIPS=1 -DSTEP=table[i]")
                                 .launch(kItems, 256, {card.words(kItems), card.words(kItems)});
  REQUIRE(card.time(launch, {.estimate = true}).simulated_fraction < 0.5);
  const sim::LaunchTiming second = card.time(launch, {.estimate = true});
  CHECK(second.counters[Counter::vram_read_bytes] == Approx(fits ? 0 : 4 * kItems).epsilon(0.02));
}

}  // namespace
}  // namespace clscope::tests
