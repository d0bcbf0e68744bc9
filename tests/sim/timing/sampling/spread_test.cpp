#include "sim/timing/sampling/spread.h"

#include <catch2/catch.hpp>

#include "sim/timing/sampling/demand.h"

namespace clscope::sim::timing {
namespace {

TEST_CASE("A sample's error is half of the step between two windows, over the gap between them") {
  Spread spread;
  for (std::uint64_t first : {0, 100, 200}) spread.add_window({first, first + 10}, 10);
  for (std::uint64_t group = 0; group < 10; ++group) {
    spread.add_wave(group, 90);
    spread.add_wave(100 + group, 110);
    spread.add_wave(50 + group, 5000);  // In no window.
  }
  spread.add_wave(200, 1);  // This window has hardly begun.
  CHECK(spread.between_neighbours() == Approx(0.2));
  CHECK(spread.error(1000) == Approx(0.2 / 2 * 90 / 1000));
}

TEST_CASE(
    "Requests are uneven if they differ between parts of a launch, and not if only by chance") {
  std::vector<Demand> by_chance(256, {.instructions = 100});
  std::vector<Demand> in_a_band = by_chance;
  for (std::size_t i = 0; i < 256; ++i) {
    by_chance[i].requests = scramble(i) % 10 == 0 ? 100 : 20;
    in_a_band[i].requests = i / 26 == 4 ? 100 : 20;
  }
  CHECK(!are_uneven(by_chance, 0.05));
  CHECK(are_uneven(in_a_band, 0.05));
}

}  // namespace
}  // namespace clscope::sim::timing
