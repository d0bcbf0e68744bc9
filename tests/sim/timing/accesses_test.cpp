// Every access that executes is timed once, however the back end arranged its instructions.
#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "card.h"
#include "program/access_coverage.h"
#include "sim/analysis/audit.h"

namespace clscope::tests {
namespace {

using sim::Counter;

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

TEST_CASE("Merged and split accesses are timed byte for byte, under their own objects") {
  Card card(GENERATE(from_range(kFamilies)));
  CAPTURE(card.device.product);
  const sim::LaunchTiming timing =
      card.time(R"(
    kernel void k(global int16* wide, global int* even, global int* odd) {
      local int a[64], b[64];
      const int id = get_local_id(0);
      a[id] = id;
      b[id] = (get_group_id(0) % 2 == 0 ? even : odd)[id];
      barrier(CLK_LOCAL_MEM_FENCE);
      wide[get_global_id(0)] = a[63 - id] + b[63 - id];
    })",
                192, 64, {card.words(192UL * 16), card.words(64), card.words(64)});
  CHECK(traffic_of(timing, "wide").written_bytes == 192 * 64);
  CHECK(traffic_of(timing, "even").reads == 128);
  CHECK(traffic_of(timing, "odd").reads == 64);
  for (const char* array : {"a", "b"}) {
    CHECK(traffic_of(timing, array).reads == 192);
    CHECK(traffic_of(timing, array).writes == 192);
  }
}

TEST_CASE("The bytes that overlapping loads share are timed once") {
  Card card("Radeon HD 7970");
  const sim::LaunchTiming timing = card.time(R"(
    kernel void k(global float4* out) {
      local uchar row[264];
      const int id = get_local_id(0);
      ((local uint*)row)[id] = id;
      barrier(CLK_LOCAL_MEM_FENCE);
      local uchar* middle = row + 4 * id + 2;
      float4 sum = convert_float4(vload4(0, middle));
      for (int i = 1; i <= 2; i++)
        sum += convert_float4(vload4(0, middle - i)) * convert_float4(vload4(0, middle + i));
      out[id] = sum;
    })",
                                             64, 64, {card.words(256)});
  CHECK(traffic_of(timing, "row").read_bytes == 64 * 8);
}

TEST_CASE("A copy that the back end makes in overlapping pieces moves each byte once") {
  Card card(GENERATE("Radeon HD 7970", "Radeon RX 5700 XT", "Radeon RX 7900 XTX"));
  CAPTURE(card.device.product);
  const sim::LaunchTiming timing = card.time(R"(
    typedef struct { char bytes[22]; } Record;
    kernel void k(global Record* out, global Record* in) {
      out[get_global_id(0)] = in[get_global_id(0)];
    })",
                                             64, 64, {card.words(352), card.words(352)});
  CHECK(traffic_of(timing, "in").read_bytes == 64 * 22);
  CHECK(traffic_of(timing, "out").written_bytes == 64 * 22);
}

TEST_CASE("A choice among loads that the back end made into one load is timed") {
  Card card("Radeon HD 7970");
  const sim::LaunchTiming timing = card.time(R"(
    kernel void k(global int* out, global int* in) {
      const int id = get_local_id(0);
      int table[4];
      for (int i = 0; i < 4; i++) table[i] = in[i * 64 + id];
      out[id] = table[id & 3];
    })",
                                             64, 64, {card.words(64), card.words(256)});
  CHECK(traffic_of(timing, "in").reads >= 64);
}

// Each lane reads or writes 8 elements, GAP apart. LLVM pairs them unless they are volatile.
constexpr const char* kPairs = R"(
kernel void k(global T* out, int first) {
  local T tile[2048];
  KIND local T* p = tile + get_local_id(0) * STRIDE + first;
  T sum = 0;
  #pragma unroll
  for (int i = 0; i < 8; i++) {
    if (WRITES) p[i * GAP] = first + i; else sum += p[i * GAP];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_local_id(0)] = sum + ((local volatile T*)tile)[first];
  ((local volatile T*)tile)[first] = 0;
})";

TEST_CASE("An LDS instruction with two addresses pays for the conflicts of both") {
  Card card(GENERATE("Radeon RX Vega 64", "Radeon RX 5700 XT"));
  const auto [type, stride, gap, ways] =
      GENERATE(table<const char*, int, int, int>({{"int", 1, 1, 1},
                                                  {"int", 32, 1, 32},
                                                  {"int", 1, 32, 1},
                                                  {"int", 32, 128, 32},
                                                  {"long", 16, 3, 32}}));
  const int writes = GENERATE(0, 1);
  const std::string options =
      fmt::format("-DT={} -DSTRIDE={} -DGAP={} -DWRITES={} -DKIND=", type, stride, gap, writes);
  CAPTURE(card.device.product, options);
  const auto run = [&](const char* kind) {
    return card.time(kPairs, 32, 32, {card.words(64), value(0)}, options + kind).counters;
  };
  const auto paired = run("");
  const auto single = run("volatile");
  CHECK(paired[Counter::lds_instructions] < single[Counter::lds_instructions]);
  CHECK(paired[Counter::lds_clocks] == single[Counter::lds_clocks]);
  // 32 lanes that all want the same bank take a clock each.
  if (ways == 32) CHECK(paired[Counter::lds_clocks] >= 8 * 32);
}

TEST_CASE("An instruction in the wrong block is caught, before and while the kernel runs") {
  Card card("Radeon HD 7970");
  program::Program program = build(request_for(kBlur, card.device.product)).program;
  program::Kernel& kernel = program.kernels.front();
  REQUIRE(coverage_faults(kernel.code, kernel.machine).empty());
  std::vector<program::MachineInstruction>& last = kernel.machine.blocks.back().instructions;
  const auto store = std::ranges::find_if(last, [](const program::MachineInstruction& each) {
    return each.memory.kind == program::AccessKind::store;
  });
  REQUIRE(store != last.end());
  program::MachineInstruction copy = *store;
  const auto [fault, structural, timed] = GENERATE(table<std::string, const char*, const char*>(
      {{"moved", "is not in the block of its access", "4096 bytes of out, but 0 were timed"},
       {"lost", "Bytes 0 to 3 of an access of line 10 have no instruction", "but 0 were timed"},
       {"doubled", "more than once", "4096 bytes of out, but 8192 were timed"}}));
  if (fault == "doubled") {
    last.insert(store, copy);
  } else {
    last.erase(store);
  }
  if (fault == "moved") kernel.machine.blocks.front().instructions.push_back(std::move(copy));
  const std::vector<std::string> faults = coverage_faults(kernel.code, kernel.machine);
  REQUIRE(faults.size() == 1);
  CHECK_THAT(faults[0], Catch::Contains(structural));

  sim::Launch launch = card.compile(kBlur).launch(1024, 64, {card.words(1024), card.words(1038)});
  launch.program = std::make_shared<sim::LoadedProgram>(
      std::make_shared<program::Program>(std::move(program)), 1 << 20);
  CHECK_THROWS_WITH(card.time(launch), Catch::Contains(timed));
}

TEST_CASE("A level of memory that beats its peak is caught") {
  // 264 GB/s at 925 MHz is 285.4 bytes in a clock.
  const Card card("Radeon HD 7970", {"clock_mhz=925"});
  const auto faults = [&](std::uint64_t bytes) {
    return sim::analysis::levels_over_peak(card.device,
                                           {.cycles = 1000, .levels = {{"vram", {bytes}}}});
  };
  CHECK(faults(285'000).empty());
  CHECK(faults(286'000).size() == 1);
}

TEST_CASE("Registers are indexed once for each distinct index among the lanes") {
  // With optimisation, LLVM picks by a chain of selects where the index differs between lanes.
  constexpr const char* kIndexed = R"(
    kernel void k(global int* out, global int16* in, int mask) {
      const int id = get_local_id(0);
      out[id] = (in[id] * in[id + 32])[id & mask];
    })";
  const std::string options = "-cl-opt-disable";
  Card card(GENERATE("Radeon HD 7970", "Radeon RX Vega 64", "Radeon RX 5700 XT"));
  CAPTURE(card.device.product);
  std::uint64_t loop = 0;
  for (const program::MachineBlock& block :
       card.compile(kIndexed, options).kernel().machine.blocks) {
    for (const program::MachineInstruction& each : block.instructions)
      loop += each.index_loop != program::kNone ? 1 : 0;
  }
  REQUIRE(loop >= 5);
  const std::vector<sim::Argument> buffers = {card.words(64), card.words(2048)};
  const auto run = [&](int mask) {
    return card.time(kIndexed, 32, 32, {buffers[0], buffers[1], value(mask)}, options);
  };
  run(0);  // Warms the caches.
  const sim::LaunchTiming one = run(0);
  const sim::LaunchTiming eight = run(7);
  CHECK(eight.wave_instructions - one.wave_instructions == 7 * loop);
  CHECK(eight.cycles - one.cycles >= 7 * (loop - 1 + card.device.alu.branch_clocks));
}

TEST_CASE("Waves sleep at a global barrier, however long the last group takes") {
  constexpr const char* kLate = R"(
    kernel void k(global float* out, int trips) {
      float x = get_local_id(0);
      if (get_group_id(0) == 0) {
        #pragma nounroll
        for (int i = 0; i < trips; i++) x = x * x + 1;
      }
      global_barrier(CLK_GLOBAL_MEM_FENCE);
      out[get_global_id(0)] = x;
    })";
  Card card(GENERATE(from_range(kFamilies)));
  CAPTURE(card.device.product);
  const auto extra_instructions = [&](std::uint64_t items) {
    const auto run = [&](int trips) {
      return card.time(kLate, items, 128, {card.words(items), value(trips)}).wave_instructions;
    };
    return run(2000) - run(1000);
  };
  CHECK(extra_instructions(1024) == extra_instructions(128));
}

TEST_CASE("On TeraScale, arithmetic on ids and sizes costs what it does in 32 bits") {
  const Card card("Radeon HD 5870");
  const auto operations = [&](const std::string& expression, const std::string& type) {
    const std::string source =
        "kernel void k(global int* out, uint n, ulong wide) { out[get_global_id(0)] = " +
        expression + "; }";
    std::size_t count = 0;
    for (const auto& block : card.compile(source, "-DT=" + type).kernel().machine.blocks) {
      for (const program::MachineInstruction& each : block.instructions) count += each.slots.size();
    }
    return count;
  };
  const std::string expression =
      GENERATE("(T)(get_group_id(0) + get_local_id(0)) % (T)get_num_groups(0)",
               "(T)get_global_id(0) / n", "(T)get_global_id(0) % 7",
               "((T)get_global_id(1) * (T)get_global_size(0) + (T)get_global_id(0)) / n");
  CAPTURE(expression);
  CHECK(operations(expression, "size_t") <= operations(expression, "uint") + 2);
  CHECK(operations("(T)wide % (T)get_global_size(0)", "ulong") >
        2 * operations("(T)wide % (T)get_global_size(0)", "uint"));
}

}  // namespace
}  // namespace clscope::tests
