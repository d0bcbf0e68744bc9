#include <catch2/catch.hpp>
#include <numeric>

#include "tests/kernels/compiled.h"

using namespace clscope;
using namespace clscope::tests;

TEST_CASE("every pattern of addresses moves the right bytes") {
  const auto [type, bytes] = GENERATE(table<std::string, unsigned>(
      {{"uchar", 1}, {"ushort", 2}, {"uint", 4}, {"uint2", 8}, {"ulong", 8}, {"uint8", 32}}));
  const Compiled compiled(
      "kernel void k(global const T* in, global T* out, global const int* from, global const int* "
      "to) {"
      "  int i = get_global_id(0); if (to[i] >= 0) out[to[i]] = in[from[i]]; }",
      "Radeon RX 5700 XT", "-DT=" + type);
  const std::vector<std::function<int(int)>> patterns = {
      [](int i) { return i; }, [](int i) { return 255 - i; }, [](int i) { return 3 * i; },
      [](int i) { return i % 8 + i / 8 * 24; }, [](int i) { return i * 37 % 256; }};
  std::vector<std::uint8_t> in(768 * bytes);
  for (std::size_t byte = 0; byte < in.size(); ++byte) in[byte] = byte % 251;
  for (const auto& source : patterns) {
    for (const auto& target : patterns) {
      for (const int skipped : {1000, 3}) {
        std::vector<int> from(256);
        std::vector<int> to(256);
        std::vector<std::uint8_t> out(in.size());
        std::vector<std::uint8_t> expected(in.size());
        for (int i = 0; i < 256; ++i) {
          const bool is_active = (i + 1) % skipped != 0;
          from[i] = is_active ? source(i) : 1 << 30;
          to[i] = is_active ? target(i) : -1;
          if (is_active) std::copy_n(&in[from[i] * bytes], bytes, &expected[to[i] * bytes]);
        }
        REQUIRE(compiled.run(256, 128, {buffer(in), buffer(out), buffer(from), buffer(to)})
                    .errors.empty());
        REQUIRE(out == expected);
      }
    }
  }
}

TEST_CASE("structs by value, constant tables and private arrays") {
  const Compiled compiled(R"(
    typedef struct { char tag; short pair[2]; long big; int list[5]; } Record;
    constant int primes[] = {2, 3, 5, 7, 11, 13, 17};
    kernel void k(global long* out, Record record) {
      int i = get_global_id(0);
      short own[200];
      for (int j = 0; j < 200; ++j) own[j * 7 % 200] = i + j;
      out[i] = record.tag + record.pair[i & 1] + record.big + record.list[i % 5] * primes[i % 7] + own[i * 7 % 200];
    })",
                          GENERATE(from_range(kFamilies)), GENERATE("", "-cl-opt-disable"));
  struct Record {
    char tag = -3;
    std::array<short, 2> pair = {-100, 200};
    std::int64_t big = 1LL << 40;
    std::array<int, 5> list = {1, -2, 3, -4, 5};
  } const record;
  const std::array primes = {2, 3, 5, 7, 11, 13, 17};
  std::vector<std::int64_t> out(150);
  REQUIRE(compiled.run(150, 75, {buffer(out), value(record)}).errors.empty());
  for (int i = 0; i < 150; ++i)
    REQUIRE(out[i] ==
            -3 + record.pair[i & 1] + record.big + record.list[i % 5] * primes[i % 7] + 2 * i);
}

TEST_CASE("atomics hand out each ticket once, and in one order when asked") {
  const Compiled compiled(R"(
    kernel void k(global int* counters, global int* tickets) {
      local int largest;
      largest = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      int ticket = tickets[get_global_id(0)] = atomic_add(counters, get_global_id(0) % 2 + 1);
      atomic_max(&largest, ticket);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) == 0) atomic_max(counters + 1, largest);
    })",
                          GENERATE(from_range(kFamilies)));
  const bool repeatable = GENERATE(false, true);
  std::vector<int> counters(2);
  std::vector<int> tickets(1 << 16);
  REQUIRE(
      run(compiled.launch(tickets.size(), 128, {buffer(counters), buffer(tickets)}), {repeatable})
          .errors.empty());
  if (!repeatable) std::ranges::sort(tickets);
  CHECK(std::ranges::adjacent_find(tickets, std::greater_equal()) == tickets.end());
  CHECK(counters == std::vector<int>{3 << 15, tickets.back()});
}

TEST_CASE("printf formats scalars, vectors and strings") {
  const Compiled compiled(R"(
    kernel void k(float x) {
      printf("%s %-4d|%#x %5.2f %v2hhd %.1v3hlf %lu%%\n", "text", -7, 255, x, (char2)(-1, 2), (float3)(x), 1UL << 40);
    })",
                          GENERATE(from_range(kFamilies)));
  CHECK(compiled.run(1, 1, {value(1.5F)}).printed ==
        "text -7  |0xff  1.50 -1,2 1.5,1.5,1.5 1099511627776%\n");
}

TEST_CASE("lanes that add to the same few counters get the old values in their order") {
  const Compiled compiled(R"(
    kernel void k(global uint* counters, global uint* old) {
      uint i = get_global_id(0);
      if (i % 9 != 4) old[i] = atomic_add(counters + (i * i + 5) % 7, i);
    })",
                          GENERATE(from_range(kFamilies)));
  std::vector<std::uint32_t> counters(7, 100);
  std::vector<std::uint32_t> old(64);
  std::vector<std::uint32_t> expected_counters = counters;
  std::vector<std::uint32_t> expected_old = old;
  for (std::uint32_t i = 0; i < 64; ++i) {
    if (i % 9 == 4) continue;
    expected_old[i] = expected_counters[(i * i + 5) % 7];
    expected_counters[(i * i + 5) % 7] += i;
  }
  REQUIRE(compiled.run(64, 64, {buffer(counters), buffer(old)}).errors.empty());
  CHECK(counters == expected_counters);
  CHECK(old == expected_old);
}
