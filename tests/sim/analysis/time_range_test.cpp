#include "sim/analysis/time_range.h"

#include <catch2/catch.hpp>

#include "arch/catalogue.h"

namespace clscope::sim::analysis {
namespace {

results::Timing ranged(const std::string& card, const std::vector<std::string>& settings = {},
                       const timing::LaunchTotals& totals = {}, const char* bound_by = "vram") {
  results::Timing timing{.time_ns = 1000, .bound_by = bound_by};
  add_time_range(arch::load_device(card, settings), totals, timing);
  return timing;
}

double end_of(const results::Timing& timing, std::size_t end) {
  return timing.time_range_ns.value_or(std::vector<double>{}).at(end);
}

double width(const results::Timing& timing) { return end_of(timing, 1) / end_of(timing, 0); }

TEST_CASE("A range holds its time, and is wider where less was measured") {
  for (const char* card : {"hd5870", "hd7970", "rx5700xt"}) {
    for (const char* bound : {"launch", "vector-alu", "lds", "l2", "vram", "memory-latency"}) {
      const results::Timing timing = ranged(card, {}, {}, bound);
      CHECK(end_of(timing, 0) < 1000);
      CHECK(end_of(timing, 1) > 1000);
      CHECK(width(timing) < width(ranged(card, {}, {}, "atomics")));
    }
  }
  const double usual = width(ranged("hd5870"));
  CHECK(width(ranged("hd5870", {"clock_mhz=900"})) == usual);
  CHECK(width(ranged("hd5870", {"lds.banks=16"})) > usual);
  CHECK(width(ranged("hd4870")) > usual);
}

TEST_CASE("A sample widens the range by twice its error, and is unsure from 10% on") {
  const results::Timing whole = ranged("hd7970");
  const results::Timing sampled = ranged("hd7970", {}, {.sampling_error = 0.04});
  CHECK(end_of(sampled, 1) == Approx(1.08 * end_of(whole, 1)));
  CHECK(sampled.unsure == false);
  CHECK(ranged("hd7970", {}, {.sampling_error = 0.06}).unsure == true);
}

}  // namespace
}  // namespace clscope::sim::analysis
