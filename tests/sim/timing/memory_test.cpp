// Holds LDS, the caches and the channels to formulas worked out from the cards' keys.
#include <catch2/catch.hpp>

#include "card.h"

namespace clscope::tests {
namespace {

using sim::Counter;

constexpr const char* kLdsReads = R"(
kernel void k(global float* out, int stride, int trips) {
  local volatile float tile[2112];
  float sum = 0;
  for (int i = 0; i < trips; ++i) {
    #pragma unroll
    for (int j = 0; j < 16; ++j) sum += tile[get_local_id(0) % 64 * stride + j];
  }
  out[get_local_id(0)] = sum;
})";

constexpr const char* kStrided = R"(
kernel void k(global float* out, global float* in, int stride) {
  const float x = in[get_global_id(0) * stride];
  if (x == 1) out[0] = x;
})";

// Refresh stops the bus of these cards.
double channel_bytes_per_clock(const arch::Device& device) {
  const double refreshing = device.memory.refresh_ns / device.memory.refresh_interval_ns;
  return device.bandwidth_gbs() * (1 - refreshing) * 1e3 / device.clock_mhz /
         device.memory_channels();
}

TEST_CASE("A 32-way bank conflict takes a clock for each lane") {
  Card card(GENERATE(from_range(kFamilies)), {"compute_units=2"});
  CAPTURE(card.device.product);
  const double lanes = card.device.wave_size;
  const auto run = [&](int stride) {
    return card.time(kLdsReads, 2048, 256, {card.words(256), value(stride), value(16)});
  };
  const double reads = 2048 / lanes * 16 * 16;
  for (const auto& [stride, ways] : {std::pair{0, 1}, {1, 1}, {2, 2}, {8, 8}, {32, 32}, {33, 1}}) {
    CHECK(run(stride).counters[Counter::lds_clocks] == reads * ways * lanes / 32);
  }
  const double per_trip =
      card.cycles_per_trip(kLdsReads, 2048, 256, {card.words(256), value(32)}, 16);
  CHECK(per_trip ==
        Approx(2048 * 16 / 2).epsilon(card.device.core == arch::Core::terascale ? 0.15 : 0.02));

  const sim::LaunchTiming timing = run(32);
  CHECK(timing.bound_by == "lds");
  REQUIRE(!timing.findings.empty());
  CHECK(timing.findings[0].kind == "bank-conflicts");
  CHECK(timing.findings[0].line == 7);
  CHECK(timing.findings[0].variable == "tile");
  CHECK_THAT(timing.findings[0].message, Catch::Contains("32-way"));
  CHECK(finding(run(33), "bank-conflicts") == nullptr);
}

TEST_CASE("LDS atomics on one address go one at a time") {
  Card card("hd7970");
  const auto clocks = [&](const char* index) {
    constexpr const char* kSource =
        "kernel void k(global int* in, local int* t) { atomic_add(t + INDEX, 1); }";
    return card.time(kSource, 64, 64, {card.words(64), sim::LocalBytes{256}}, index)
        .counters[Counter::lds_clocks];
  };
  CHECK(clocks("-DINDEX=in[get_local_id(0)]") == 64);
  CHECK(clocks("-DINDEX=get_local_id(0)") == 4);
}

TEST_CASE("A stride of 2 KiB gets one of the HD 5870's eight channels") {
  Card card("hd5870", {"dispatch.launch_ns=0"});
  constexpr unsigned kItems = 16384;
  const sim::BufferBinding in = card.words(kItems * 576);
  const auto run = [&](int stride) {
    return card.time(kStrided, kItems, 64, {card.words(1), in, value(stride)});
  };
  const sim::LaunchTiming one = run(512);
  const sim::LaunchTiming all = run(576);
  // Each read moves a line of 64 bytes. Those of the second launch each open a row, which is
  // slower.
  const double clocks = 64 / channel_bytes_per_clock(card.device);
  const double opening_clocks = card.device.memory.activation_ns * 0.85;
  CHECK(one.cycles == Approx(kItems * clocks).epsilon(0.02));
  CHECK(all.cycles == Approx(kItems * opening_clocks / 8).epsilon(0.08));
  REQUIRE(finding(one, "channel-conflicts") != nullptr);
  CHECK(finding(one, "channel-conflicts")->variable == "in");
  CHECK(one.bound_by == "vram");
  CHECK(finding(all, "channel-conflicts") == nullptr);
}

TEST_CASE("Reads coalesce into the lines that they touch") {
  Card card(GENERATE("hd7970", "rx5700xt"));
  const std::uint64_t line = card.device.first_cache().line_bytes;
  for (const unsigned stride : {1, 2, 8, 64}) {
    const sim::LaunchTiming timing =
        card.time(kStrided, 65536, 64, {card.words(1), card.words(65536 * stride), value(stride)});
    CHECK(timing.counters[Counter::memory_requests] ==
          65536 * std::min<std::uint64_t>(4 * stride, line) / line);
    if (stride == 1 || stride == 64)
      CHECK((finding(timing, "poor-coalescing") != nullptr) == (stride == 64));
  }
}

TEST_CASE("Streaming runs at the channels' rate, less what ECC takes") {
  constexpr const char* kSource = R"(
kernel void k(global float4* in) {
  const float4 x = in[get_global_id(0)];
  if (x.x + x.y + x.z + x.w == 1) in[0] = x;
})";
  const bool ecc = GENERATE(false, true);
  Card card("FirePro W9100",
            {"dispatch.launch_ns=0", ecc ? "memory.ecc=true" : "memory.ecc=false"});
  const sim::LaunchTiming timing = card.time(kSource, 1 << 21, 256, {card.words(1 << 23)});
  const double rate =
      channel_bytes_per_clock(card.device) * card.device.memory_channels() * (ecc ? 7.0 / 8 : 1);
  CHECK(timing.cycles == Approx((1 << 25) / rate).epsilon(0.015));
  CHECK(timing.counters[Counter::vram_read_bytes] == 1 << 25);
  CHECK(timing.bound_by == "vram");
}

TEST_CASE("A pointer chase shows each cache's size and latency") {
  const std::string name = GENERATE("hd5870", "hd7970", "rx6900xt");
  // A smaller Infinity Cache keeps the test quick.
  Card card(name,
            {"memory.translation_miss_ns=0",
             name == "rx6900xt" ? "infinity_cache.size_kib=16384" : "infinity_cache.size_kib=0"});
  const arch::Device& device = card.device;
  const auto latency = [&](std::size_t kib) {
    const int trips = std::max<int>(kib * 1024 / device.l2.line_bytes / 16, 64);
    return card.cycles_per_trip(kChase, 1, 1, {card.words(chain(kib * 1024, device.l2.line_bytes))},
                                trips) /
           16;
  };
  // What the first cache does not account for is the loop's own.
  double expected = latency(1) - device.first_cache().latency_clocks;
  CHECK(expected < (device.core == arch::Core::terascale ? 120 : 35));
  std::size_t kib = 1;
  for (const arch::Cache* cache : {&device.l0, &device.l1, &device.l2, &device.infinity_cache}) {
    if (cache->size_kib == 0) continue;
    CAPTURE(name, kib, cache->size_kib);
    expected += cache->latency_clocks;
    CHECK(latency(kib) == Approx(expected).margin(5));
    CHECK(latency(cache->size_kib * 3 / 4) == Approx(expected).margin(5));
    kib = cache->size_kib * 3 / 2;
  }
  CHECK(latency(kib) ==
        Approx(expected + device.memory.latency_ns * 1e-3 * device.clock_mhz).margin(14));
}

TEST_CASE("More waves hide memory latency, until the ALU is full") {
  // Each trip is a load from L2 and 16 dependent operations.
  constexpr const char* kSource = R"(
kernel void k(global volatile uint* cells, int trips) {
  uint at = get_local_id(0) % 64;
  for (int i = 0; i < trips; ++i) {
    float x = as_float(cells[at]);
    #pragma unroll
    for (int j = 0; j < 16; ++j) x = mad(x, x, x);
    at += as_uint(x);
  }
  if (at == 999) cells[0] = 1;
})";
  Card card("hd7970", {"compute_units=1"});
  const auto per_trip = [&](unsigned waves) {
    return card.cycles_per_trip(kSource, 256ULL * waves, 256, {card.words(64)}, 256);
  };
  const double alone = per_trip(1);
  const sim::LaunchTiming timing = card.time(kSource, 256, 256, {card.words(64), value(1000)});
  const double busy = timing.units.value_of("vector-alu") * timing.cycles / 1000;
  CHECK(alone ==
        Approx(busy + card.device.l1.latency_clocks + card.device.l2.latency_clocks).epsilon(0.15));
  CHECK(timing.bound_by == "memory-latency");
  for (const unsigned waves : {2, 3, 8, 10})
    CHECK(per_trip(waves) == Approx(std::max(alone, waves * busy)).epsilon(0.04));
}

TEST_CASE("Global atomics on one address go one at a time") {
  constexpr const char* kSource =
      "kernel void k(global int* bins, global int* keys) { atomic_add(bins + "
      "keys[get_local_id(0)], 1); }";
  Card card(GENERATE(from_range(kFamilies)), {"dispatch.launch_ns=0"});
  const sim::LaunchTiming timing = card.time(kSource, 65536, 256, {card.words(1), card.words(256)});
  CHECK(timing.cycles == Approx(65536 * card.device.load_store.atomic_clocks).epsilon(0.02));
  CHECK(timing.counters[Counter::atomic_operations] == 65536);
  CHECK(finding(timing, "contended-atomics") != nullptr);
}

TEST_CASE("An atomic that never runs moves an Evergreen copy to the CompletePath") {
  constexpr const char* kSource = R"(
kernel void k(global int* out, global int* in) {
  const int i = get_global_id(0);
  if (i < 0) EXTRA;
  out[i] = in[i];
})";
  Card card("hd5870", {"dispatch.launch_ns=0"});
  const auto run = [&](const char* options) {
    return card.time(kSource, 1 << 20, 64, {card.words(1 << 20), card.words(1 << 20)}, options);
  };
  const sim::LaunchTiming complete = run("-DEXTRA=atomic_inc(out)");
  CHECK(complete.cycles ==
        Approx((2 << 20) * card.device.load_store.complete_path_clocks / 8).epsilon(0.01));
  CHECK(complete.bound_by == "complete-path");
  CHECK(finding(complete, "complete-path") != nullptr);
  CHECK(1.0 * complete.cycles / run("-DEXTRA=").cycles == Approx(96.0 / 18).epsilon(0.1));
}

TEST_CASE("Cayman merges what Evergreen sends as four requests") {
  constexpr const char* kSource = R"(
kernel void k(global int* cells) {
  const int l = get_local_id(0), i = get_group_id(0) * 64 + l % 8 * 8 + l / 8;
  ++cells[i];
})";
  const auto requests = [&](const char* name) {
    Card card(name);
    return card.time(kSource, 4096, 64, {card.words(4096)}).counters[Counter::memory_requests];
  };
  // Each of the 64 waves reads and writes 8 bursts, and each 16 lanes touch all of those.
  CHECK(requests("hd6970") == 64 * 2 * 8);
  CHECK(requests("hd5870") == 64 * 2 * 32);
}

TEST_CASE("A kernel reads host memory at the link's rate") {
  Card card("hd7970", {"dispatch.launch_ns=0"});
  sim::BufferBinding in = card.words(1 << 20);
  in.in_host_memory = true;
  const sim::LaunchTiming timing = card.time(kStrided, 1 << 20, 256, {card.words(1), in, value(1)});
  CHECK((4 << 20) / timing.time_ns == Approx(15.75 * 0.6).epsilon(0.01));
  CHECK(timing.counters[Counter::host_read_bytes] == 4 << 20);
  CHECK(timing.bound_by == "host-reads");
  CHECK(finding(timing, "host-memory") != nullptr);
}

TEST_CASE("Caches stay warm between launches, until a transfer writes the buffer") {
  Card card("rx5700xt");
  const sim::Launch launch =
      card.compile(kStrided).launch(65536, 64, {card.words(1), card.words(65536), value(1)});
  CHECK(card.time(launch).counters[Counter::vram_read_bytes] == 4 * 65536);
  CHECK(card.time(launch).counters[Counter::vram_read_bytes] == 0);
  card.machine.submit({sim::TransferKind::to_device, 65536, true,
                       std::get<sim::BufferBinding>(launch.arguments[1]).device_address},
                      0);
  card.machine.advance();
  CHECK(card.time(launch).counters[Counter::vram_read_bytes] == 65536);
}

}  // namespace
}  // namespace clscope::tests
