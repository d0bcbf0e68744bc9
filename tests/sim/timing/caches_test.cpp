// Holds the banks of L0, the Infinity Cache's dirty lines and the instruction cache to figures that
// are worked out by hand.
#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "card.h"

namespace clscope::tests {
namespace {

using sim::Counter;

TEST_CASE("A read of L0 takes two clocks for each bank conflict, or for each four lines") {
  constexpr const char* kSource = R"(
kernel void k(global const float* in, global float* out, int stride, int zero, int trips) {
  float sum = 0;
  in += get_local_id(0) % 32 * stride;
  #pragma nounroll
  for (int i = 0; i < trips; ++i, in += zero) {
    #pragma unroll
    for (int j = 0; j < 8; ++j) sum += in[32 * j];
  }
  *out = sum;
})";
  // Stride 4 meets 8 banks four times each. Stride 17 has no conflict, but touches 17 lines.
  const auto [stride, clocks] =
      GENERATE(std::pair{1, 2}, std::pair{4, 8}, std::pair{17, 10}, std::pair{32, 64});
  Card card("rx6900xt", {"compute_units=2"});
  const double per_trip = card.cycles_per_trip(
      kSource, 1024, 256, {card.words(4096), card.words(1), value(stride), value(0)}, 64);
  CHECK(per_trip == Approx(1024 / 32 / 2 * 8 * clocks).epsilon(0.03));
}

TEST_CASE("The Infinity Cache writes back every line that is written, even if it was read first") {
  constexpr const char* kSource = R"(
kernel void k(global float4* a, global float4* b) {
  (IN_PLACE ? a : b)[get_global_id(0)] = 2 * a[get_global_id(0)];
})";
  constexpr std::uint64_t kMib = 1 << 20;
  const bool is_in_place = GENERATE(true, false);
  const bool sampling = GENERATE(false, true);
  Card card("rx6900xt", {"infinity_cache.size_kib=8192", "compute_units=20"});
  const sim::Launch launch =
      card.compile(kSource, is_in_place ? "-DIN_PLACE=1" : "-DIN_PLACE=0")
          .launch(8 * kMib, 256, {card.words(32 * kMib), card.words(32 * kMib)});
  const auto written_mib = [&] {
    return 1.0 * card.time(launch, {.sampling = sampling}).counters[Counter::vram_write_bytes] /
           kMib;
  };
  // What it ends with stays dirty: the whole cache in place, and otherwise half of it.
  CHECK(written_mib() == Approx(is_in_place ? 120 : 124).epsilon(sampling ? 0.03 : 0.005));
  CHECK(written_mib() == Approx(128).epsilon(sampling ? 0.03 : 0.005));
}

TEST_CASE("Only code that outgrows the instruction cache is fetched") {
  // A multiply-add of three registers takes 8 bytes, so this is 16 KiB.
  constexpr const char* kSource = R"(
kernel void k(global float* p, int trips) {
  float x = p[get_local_id(0)];
  #pragma nounroll
  for (int i = 0; i < trips; ++i) {
    #pragma unroll
    for (int j = 0; j < 2048; ++j) x = fma(x, x, 1.0f);
  }
  *p = x;
})";
  const int kib = GENERATE(8, 32);
  Card card("hd7970", {fmt::format("instruction_cache.size_kib={}", kib)});
  const sim::LaunchTiming timing = card.time(kSource, 64, 64, {card.words(64), value(10)});
  CHECK(timing.counters[Counter::instruction_cache_misses] ==
        Approx(kib == 8 ? 10 * 16384 / 64 : 0).epsilon(0.02));
  // Two lines come in the time of the scalar cache and L2, and would take 16 x 4 clocks to execute.
  const double per_fetch = card.device.scalar_cache.latency_clocks + card.device.l2.latency_clocks;
  CHECK(card.cycles_per_trip(kSource, 64, 64, {card.words(64)}, 4) ==
        Approx(128 * (kib == 8 ? per_fetch : 64)).epsilon(0.07));
}

TEST_CASE("The stores of all compute units share a bus") {
  const auto [name, lanes] = GENERATE(std::pair{"hd5870", 16}, std::pair{"hd7970", 32});
  Card card(name, {"dispatch.launch_ns=0"});
  constexpr const char* kSource = R"(
kernel void k(global int* out) {
  for (int i = 0; i < 16; ++i) out[get_global_id(0) + i * get_global_size(0)] = i;
})";
  const sim::LaunchTiming timing = card.time(kSource, 1 << 18, 256, {card.words(1 << 22)});
  CHECK(timing.cycles == Approx((1 << 22) / lanes).epsilon(0.02));
  CHECK(timing.bound_by == "store-bus");
}

}  // namespace
}  // namespace clscope::tests
