#include "sim/timing/sampling/sample_windows.h"

#include <catch2/catch.hpp>

namespace clscope::sim::timing {
namespace {

constexpr GroupCounts kGroups{.total = 10000, .round = 80, .row = 10000};

TEST_CASE("Windows lie near the middles of equal strata, and the last is the launch's tail") {
  // 800 groups make four windows of 200. The last starts at 9800, which leaves three strata of
  // (9800 - 200) / 3 = 3200 groups, from group 201 on.
  const auto windows = place_windows(kGroups, 200, {.groups = 800, .most_windows = 4});
  REQUIRE(windows.size() == 5);
  CHECK(std::pair(windows[0].first, windows[0].end) == std::pair(0UL, 201UL));
  for (std::uint64_t i = 0; i < 3; ++i) {
    const SampleWindow& window = windows[1 + i];
    CHECK(window.end - window.first == 200);
    // Each is moved by at most an eighth of the 3000 groups that its stratum has to spare.
    CHECK(window.first + 100 == Approx(201 + 3200 * i + 1600).margin(3000 / 8 + 1));
  }
  CHECK(std::pair(windows[4].first, windows[4].end) == std::pair(9800UL, 10000UL));
}

TEST_CASE("A window is longer than a round, however many are allowed") {
  // 80 + 80 / 8 + 1 = 91 groups, so 800 make eight windows, after the groups already started.
  const auto windows = place_windows(kGroups, 200, {.groups = 800, .most_windows = 1024});
  REQUIRE(windows.size() == 9);
  CHECK(windows[1].end - windows[1].first == 91);
}

TEST_CASE("Jumps that keep the phase are multiples of a power of two") {
  // It is the largest that is at most half a window of 200.
  const auto windows =
      place_windows(kGroups, 200, {.groups = 800, .most_windows = 4, .keeps_phase = true});
  REQUIRE(windows.size() == 5);
  for (std::size_t i = 1; i < windows.size(); ++i)
    CHECK((windows[i].first - windows[i - 1].end) % 64 == 0);
}

TEST_CASE("A sample of over half of what is left becomes the whole launch") {
  CHECK(place_windows(kGroups, 200, {.groups = 4900, .most_windows = 4}).size() == 5);
  const auto windows = place_windows(kGroups, 200, {.groups = 4901, .most_windows = 4});
  REQUIRE(windows.size() == 1);
  CHECK(std::pair(windows[0].first, windows[0].end) == std::pair(0UL, 10000UL));
}

}  // namespace
}  // namespace clscope::sim::timing
