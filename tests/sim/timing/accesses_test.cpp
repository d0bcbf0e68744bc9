// Every access that executes is timed once, however the back end arranged its instructions.
#include <catch2/catch.hpp>

#include "card.h"

namespace clscope::tests {
namespace {

const results::Traffic& traffic_of(const sim::LaunchTiming& timing, const std::string& name) {
  const auto found = std::ranges::find(timing.traffic, name, &results::Traffic::name);
  REQUIRE(found != timing.traffic.end());
  return *found;
}

constexpr const char* kBlur = R"(
kernel void k(global float* out, global float* in) {
  local float tile[78];
  const int id = get_local_id(0);
  for (int c = id; c < 78; c += 64) tile[c] = in[get_group_id(0) * 64 + c];
  barrier(CLK_LOCAL_MEM_FENCE);
  float total = 0;
  #pragma unroll
  for (int tap = 0; tap < 15; tap++) total += tile[id + tap];
  out[get_global_id(0)] = total;
})";

TEST_CASE("The accesses after a loop that fills a tile, and a barrier, are timed") {
  Card card(GENERATE(from_range(kFamilies)));
  CAPTURE(card.device.product);
  const sim::LaunchTiming timing = card.time(kBlur, 1024, 64, {card.words(1024), card.words(1038)});
  CHECK(traffic_of(timing, "in").read_bytes == 16 * 78 * 4);
  CHECK(traffic_of(timing, "tile").written_bytes == 16 * 78 * 4);
  CHECK(traffic_of(timing, "tile").read_bytes == 1024 * 15 * 4);
  CHECK(traffic_of(timing, "out").writes == 1024);
}

}  // namespace
}  // namespace clscope::tests
