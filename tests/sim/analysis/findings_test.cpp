#include "sim/analysis/findings.h"

#include <catch2/catch.hpp>

#include "tests/sim/timing/card.h"

namespace clscope::tests {
namespace {

using program::SiteId;
using sim::Counter;

// Each site's number is its line.
program::SiteTable numbered_lines() {
  program::SiteTable table;
  for (std::uint32_t line = 1; line <= 20; ++line) table.sites.push_back({.line = line});
  return table;
}

TEST_CASE("Findings are ranked by cost and then by line, and small ones are left out") {
  const program::SiteTable sites = numbered_lines();
  sim::analysis::FindingList list(sites, 1000);  // So a finding must cost 20 cycles.
  list.add({SiteId{7}}, "divergence", 19.9, "", "");
  list.add({SiteId{9}}, "scratch", 20, "", "");
  list.add({SiteId{8}}, "spills", 300, "", "");
  list.add({SiteId{3}}, "scratch", 20, "", "");
  std::vector<std::uint32_t> lines;
  for (const results::Finding& each : std::move(list).ranked()) lines.push_back(each.line);
  CHECK(lines == std::vector<std::uint32_t>{8, 3, 9});
}

TEST_CASE("Only the twelve costliest findings are kept") {
  const program::SiteTable sites = numbered_lines();
  sim::analysis::FindingList list(sites, 1000);
  for (std::uint32_t line = 1; line <= 20; ++line)
    list.add({SiteId{line}}, "divergence", 20 * line, "", "");
  const std::vector<results::Finding> kept = std::move(list).ranked();
  REQUIRE(kept.size() == 12);
  CHECK(kept.back().line == 9);
}

TEST_CASE("Findings name spills, scratch, low occupancy and the T-unit") {
  constexpr const char* kArray = R"(
kernel void k(global float* out, int n) {
  float big[300];
  for (int i = 0; i < n; ++i) big[i] = i;
  out[get_global_id(0)] = big[get_local_id(0) % n];
})";
  constexpr const char* kLive = R"(
kernel void k(global volatile float* io) {
  float live[300];
  #pragma unroll
  for (int i = 0; i < 300; ++i) live[i] = io[get_local_id(0)];
  #pragma unroll
  for (int i = 0; i < 300; ++i) io[get_local_id(0)] = live[i];
})";
  for (const std::string& name : kFamilies) {
    Card card(name, {"compute_units=2"});
    CAPTURE(name);
    const sim::LaunchTiming array = card.time(kArray, 4096, 256, {card.words(4096), value(300)});
    REQUIRE(finding(array, "scratch") != nullptr);
    CHECK(finding(array, "scratch")->variable == "big");
    CHECK(array.counters[Counter::scratch_bytes] == 4096 * 4 * 301);
    CHECK(finding(card.time(kLive, 4096, 256, {card.words(256)}), "spills") != nullptr);
  }
  Card vliw("hd5870");
  const sim::LaunchTiming hashing = vliw.time(R"(
kernel void k(global uint4* io) {
  uint4 x = io[get_local_id(0)], y = x + 1;
  for (int i = 0; i < 64; ++i) { x *= y; y *= x; }
  io[get_local_id(0)] = x;
})",
                                              65536, 64, {vliw.words(256)});
  REQUIRE(finding(hashing, "t-unit-pressure") != nullptr);
  CHECK(finding(hashing, "t-unit-pressure")->line == 4);

  Card gcn("hd7970");
  const sim::LaunchTiming sparse =
      gcn.time("kernel void k(global int* io, local int* t) { ++io[get_global_id(0)]; }", 65536, 64,
               {gcn.words(65536), sim::LocalBytes{32768}});
  REQUIRE(finding(sparse, "low-occupancy") != nullptr);
  CHECK_THAT(finding(sparse, "low-occupancy")->cure, Catch::Contains("LDS"));
}

}  // namespace
}  // namespace clscope::tests
