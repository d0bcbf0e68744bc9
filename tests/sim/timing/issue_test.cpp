// Holds the compute units to formulas worked out from AMD's figures.
#include <catch2/catch.hpp>

#include "card.h"

namespace clscope::tests {
namespace {

// A trip is 512 dependent operations, so that its branch hardly counts.
constexpr const char* kChain = R"(
kernel void k(global T* out, int trips) {
  T x = get_local_id(0), y = x + out[0];
  for (int i = 0; i < trips; ++i) {
    #pragma unroll
    for (int j = 0; j < 256; ++j) { x = STEP(x, y); y = STEP(y, x); }
  }
  out[get_local_id(0)] = y;
})";
constexpr const char* kMad = "-DT=float -DSTEP(a,b)=mad(a,b,a)";

// Of one operation, with `waves` on each SIMD of one compute unit or WGP.
double clocks_of(Card& card, const std::string& options, unsigned waves) {
  const arch::Device& device = card.device;
  const std::uint32_t units = device.compute_units / device.cus_per_group();
  const std::uint32_t size = device.wave_size * device.simd.per_cu * device.cus_per_group();
  return card.cycles_per_trip(kChain, std::uint64_t{size} * units * waves, size, {card.words(1024)},
                              8, options) /
         512;
}

TEST_CASE("A dependent chain runs at each family's latency") {
  const auto [name, latency] = GENERATE(
      table<std::string, double>({{"hd5870", 8}, {"hd6970", 8}, {"hd7970", 4}, {"rx5700xt", 5}}));
  Card card(name, {"compute_units=2"});
  CAPTURE(name);
  // TeraScale also pays 40 clocks for each clause of about 120 bundles.
  const double clauses = card.device.core == arch::Core::terascale ? 40.0 * 6 / 512 : 0;
  CHECK(clocks_of(card, kMad, 1) == Approx(latency + clauses).epsilon(0.015));
}

TEST_CASE("Waves hide the ALU's latency until its SIMD is full") {
  Card rdna("rx5700xt", {"compute_units=2"});
  for (const unsigned waves : {2, 4, 5, 10})
    CHECK(clocks_of(rdna, kMad, waves) == Approx(std::max(5U, waves)).epsilon(0.03));
  Card gcn("hd7970", {"compute_units=2"});
  for (const unsigned waves : {2, 4})
    CHECK(clocks_of(gcn, kMad, waves) == Approx(4 * waves).epsilon(0.01));
  Card vliw("hd5870", {"compute_units=2"});
  for (const unsigned waves : {4, 8})
    CHECK(clocks_of(vliw, kMad, waves) == Approx(4 * waves).epsilon(0.01));
}

TEST_CASE("Each kind of operation has its card's rate") {
  constexpr const char* kFma = "-DT=float -DSTEP(a,b)=fma(a,b,a)";
  constexpr const char* kDouble = "-DT=double -DSTEP(a,b)=fma(a,b,a)";
  constexpr const char* kRoot = "-DT=float -DSTEP(a,b)=native_rsqrt(b)";
  constexpr const char* kHigh = "-DT=uint -DSTEP(a,b)=(mul_hi(a,b)^b)";
  constexpr const char* kSad = "-DT=uint -DSTEP(a,b)=amd_sad(a,b,a)";
  constexpr const char* kQuadSad = "-DT=ulong -DSTEP(a,b)=amd_qsad(a,7u,b)";
  const auto [name, options, clocks] =
      GENERATE_COPY(table<std::string, std::string, double>({{"hd7970", kSad, 4},
                                                             {"r9290x", kQuadSad, 16},
                                                             {"hd7970", kDouble, 16},
                                                             {"hd7870", kDouble, 64},
                                                             {"rx5700xt", kDouble, 16},
                                                             {"hd5870", kDouble, 4},
                                                             {"hd7970", kFma, 4},
                                                             {"hd7870", kFma, 16},
                                                             {"hd7970", kHigh, 16 + 4},
                                                             {"r9290x", kHigh, 8 + 4},
                                                             {"rx5700xt", kHigh, 4 + 1},
                                                             {"hd7970", kRoot, 16},
                                                             {"rx5700xt", kRoot, 4}}));
  Card card(name, {"compute_units=2"});
  CAPTURE(name, options);
  CHECK(clocks_of(card, options, 8) / 8 == Approx(clocks).epsilon(0.02));
}

TEST_CASE("RDNA's side unit lets other work overlap transcendentals") {
  constexpr const char* kMixed = "-DT=float -DSTEP(a,b)=mad(native_rsqrt(b),a,b)";
  Card rdna("rx5700xt", {"compute_units=2"});
  CHECK(clocks_of(rdna, kMixed, 16) / 16 == Approx(4).epsilon(0.02));
  Card gcn("hd7970", {"compute_units=2"});
  CHECK(clocks_of(gcn, kMixed, 8) / 8 == Approx(16 + 4).epsilon(0.02));
}

TEST_CASE("On RDNA a 32-bit multiply holds the transcendental unit too") {
  // The root and the multiply take 4 clocks each. Side by side they would take 5, with the xor 6.
  constexpr const char* kMixed =
      "-DT=uint -DSTEP(a,b)=(mul_hi(as_uint(native_rsqrt(as_float(b))),a)^b)";
  Card rdna("rx5700xt", {"compute_units=2"});
  CHECK(clocks_of(rdna, kMixed, 16) / 16 == Approx(4 + 4).epsilon(0.02));
}

TEST_CASE("Only some operations pair the halves of a wave64 on RDNA 3") {
  Card wide("rx7900xt", {"compute_units=2", "wave_size=64"});
  CHECK(clocks_of(wide, "-DT=float4 -DSTEP(a,b)=a*b", 8) / 8 == Approx(4).epsilon(0.02));
  CHECK(clocks_of(wide, "-DT=float4 -DSTEP(a,b)=floor(a*b)", 8) / 8 == Approx(4 + 8).epsilon(0.02));
}

TEST_CASE("A wave64 takes two passes on RDNA, and dual issue takes two operations in one") {
  Card wide("rx5700xt", {"compute_units=2", "wave_size=64"});
  CHECK(clocks_of(wide, kMad, 8) / 8 == Approx(2).epsilon(0.02));
  constexpr const char* kPairs = "-DT=float4 -DSTEP(a,b)=a*b";
  Card dual("rx7900xt", {"compute_units=2"});
  Card single("rx6900xt", {"compute_units=2"});
  CHECK(clocks_of(single, kPairs, 8) / 8 == Approx(4).epsilon(0.02));
  CHECK(clocks_of(dual, kPairs, 8) / 8 < 3);
}

TEST_CASE("A two-way divergent branch costs both of its sides") {
  constexpr const char* kSource = R"(
kernel void k(global float* out, int mask, int trips) {
  float x = get_local_id(0);
  if (get_local_id(0) & mask) {
    for (int i = 0; i < trips; ++i) {
      #pragma unroll
      for (int j = 0; j < 100; ++j) x = mad(x, x, 1.0f);
    }
  } else {
    for (int i = 0; i < trips; ++i) {
      #pragma unroll
      for (int j = 0; j < 100; ++j) x = mad(x, 0.5f, x);
    }
  }
  out[get_local_id(0)] = x;
})";
  Card card(GENERATE(from_range(kFamilies)), {"compute_units=2"});
  const auto cycles = [&](int mask) {
    return card.cycles_per_trip(kSource, 2048, 256, {card.words(256), value(mask)}, 128);
  };
  CAPTURE(card.device.product);
  CHECK(cycles(1) / cycles(64) == Approx(2).epsilon(0.03));
  const sim::LaunchTiming timing =
      card.time(kSource, 2048, 256, {card.words(256), value(1), value(16)});
  REQUIRE(finding(timing, "divergence") != nullptr);
  CHECK_THAT(finding(timing, "divergence")->message, Catch::Contains("50%"));
  CHECK(finding(card.time(kSource, 2048, 256, {card.words(256), value(64), value(16)}),
                "divergence") == nullptr);
}

TEST_CASE("An empty kernel costs the launch, and then the dispatcher's rate") {
  Card card(GENERATE(from_range(kFamilies)));
  const arch::Dispatch& dispatch = card.device.dispatch;
  const sim::LaunchTiming one = card.time("kernel void k() {}", 1, 1, {});
  CHECK(one.cycles ==
        Approx(dispatch.launch_ns * 1e-3 * card.device.clock_mhz + dispatch.wave_start_clocks)
            .margin(6));
  CHECK(one.bound_by == "launch");
  const sim::LaunchTiming many =
      card.time("kernel void k() {}", card.device.wave_size << 16, 256, {});
  // This one was waiting for the first.
  const double fixed =
      std::min(dispatch.launch_ns, dispatch.queued_launch_ns) * 1e-3 * card.device.clock_mhz;
  CHECK(many.cycles - fixed - dispatch.wave_start_clocks ==
        Approx(65536 / dispatch.waves_per_clock).epsilon(0.002));
  CHECK(many.bound_by == "dispatcher");
}

TEST_CASE("A launch that was waiting for the one before it hides part of its fixed cost") {
  Card card("rx6900xt", {"dispatch.launch_ns=5000", "dispatch.queued_launch_ns=2000"});
  const sim::Launch launch = card.compile("kernel void k() {}").launch(1, 1, {});
  const auto time_ns = [&](std::uint64_t ready_ns) {
    card.machine.submit(launch, {}, ready_ns);
    return card.machine.advance().value().timing.time_ns;
  };
  const double first = time_ns(0);
  CHECK(time_ns(0) == Approx(first - 3000).margin(1));
  CHECK(time_ns(100000) == first);
}

TEST_CASE("One group more than the compute units makes a tail as long as the rest") {
  Card card("hd7970");
  const auto cycles = [&](unsigned groups) {
    return card.cycles_per_trip(kChain, groups * 256ULL, 256, {card.words(256)}, 8, kMad);
  };
  CHECK(cycles(32) == Approx(cycles(1)).epsilon(0.01));
  CHECK(cycles(33) == Approx(2 * cycles(1)).epsilon(0.02));
}

TEST_CASE("A barrier holds each wave until the slowest comes") {
  constexpr const char* kSource = R"(
kernel void k(global float* out, int trips) {
  float x = get_local_id(0);
  for (int turn = 0; turn < 4; ++turn) {
    for (int i = 0; i < (get_local_id(0) / 64 == turn ? trips : 0); ++i) x = mad(x, x, 1.0f);
    SYNC;
  }
  out[get_local_id(0)] = x;
})";
  Card card("hd7970");
  const auto cycles = [&](const char* options) {
    return card.cycles_per_trip(kSource, 256, 256, {card.words(256)}, 256, options);
  };
  CHECK(cycles("-DSYNC=barrier(CLK_LOCAL_MEM_FENCE)") / cycles("-DSYNC=") ==
        Approx(4).epsilon(0.02));
}

}  // namespace
}  // namespace clscope::tests
