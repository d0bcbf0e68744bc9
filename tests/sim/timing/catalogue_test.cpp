#include "arch/catalogue.h"

#include <catch2/catch.hpp>

#include "card.h"

namespace clscope::tests {
namespace {

TEST_CASE("Every product runs and times a kernel, with the right result") {
  constexpr const char* kSource = R"(
kernel void k(global uint* io) {
  local uint tile[64];
  const uint l = get_local_id(0);
  tile[l] = get_global_id(0) * l;
  barrier(CLK_LOCAL_MEM_FENCE);
  io[get_global_id(0)] += tile[63 - l];
})";
  std::vector<std::uint32_t> expected(256);
  for (std::uint32_t i = 0; i < expected.size(); ++i) expected[i] = 7 + (i ^ 63) * (63 - i % 64);
  const std::vector<std::string> products = arch::product_names();
  REQUIRE(products.size() == 210);
  for (const std::string& product : products) {
    CAPTURE(product);
    Card card(product);
    std::vector<std::uint32_t> io(256, 7);
    const sim::LaunchTiming timing = card.time(kSource, 256, 64, {buffer(io)});
    CHECK(io == expected);
    // Beyond the launch, it is little more than one read of memory.
    CHECK(timing.time_ns - card.device.dispatch.launch_ns > card.device.memory.latency_ns);
    CHECK(timing.time_ns - card.device.dispatch.launch_ns < 10000);
  }
}

}  // namespace
}  // namespace clscope::tests
