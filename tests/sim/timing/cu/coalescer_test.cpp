#include "sim/timing/cu/coalescer.h"

#include <catch2/catch.hpp>
#include <random>

namespace clscope::sim::timing {
namespace {

constexpr std::uint64_t kAll = ~0ULL;

// Each request's address, bytes, sectors and copies.
using Requests = std::vector<std::array<std::uint64_t, 4>>;

Requests merge(const AccessRecord& access, std::uint32_t segment_bytes, unsigned group_lanes = 64) {
  static Coalescer coalescer;  // As on the chip, one serves instruction after instruction.
  Requests requests;
  for (const Request& each : coalescer.merge(access, segment_bytes, group_lanes))
    requests.push_back({each.address, each.bytes, each.sectors, each.copies});
  return requests;
}

TEST_CASE("Consecutive dwords make one request for each line that they touch") {
  // 64 lanes of 4 bytes are 256 bytes, which is two lines of 128 when they are aligned.
  CHECK(merge({.bytes = 4, .lanes = kAll, .base = 1024, .stride = 4}, 128) ==
        Requests{{1024, 128, 0xff, 1}, {1152, 128, 0xff, 1}});
  // From 1124 on, 28 bytes lie in sectors 6 and 7 of the first line, and 100 in the third line.
  CHECK(merge({.bytes = 4, .lanes = kAll, .base = 1124, .stride = 4}, 128) ==
        Requests{{1024, 28, 0xc0, 1}, {1152, 128, 0xff, 1}, {1280, 100, 0x7f, 1}});
}

TEST_CASE("A gather makes the requests that its lanes would make one by one") {
  std::mt19937_64 random(GENERATE(1, 2));
  for (int round = 0; round < 1000; ++round) {
    const std::uint16_t bytes = 1 << random() % 5;
    const std::uint64_t alignment = round % 4 == 0 ? 1 : bytes;
    const std::uint64_t span = 64ULL << random() % 20;
    std::array<std::uint64_t, 64> addresses;
    for (std::uint64_t& address : addresses) address = random() % span / alignment * alignment;
    const AccessRecord access{.bytes = bytes, .lanes = random(), .addresses = addresses.data()};
    Requests expected;
    for (unsigned lane = 0; lane < 64; ++lane) {
      for (unsigned byte = 0; byte < bytes && (access.lanes >> lane & 1) != 0; ++byte) {
        const std::uint64_t at = addresses[lane] + byte;
        auto found =
            std::ranges::find_if(expected, [&](auto& each) { return each[0] == at / 64 * 64; });
        if (found == expected.end()) found = expected.insert(found, {at / 64 * 64, 0, 0, 1});
        ++(*found)[1];
        (*found)[2] |= 1 << at % 64 / 16;
      }
    }
    REQUIRE(merge(access, 64) == expected);
  }
}

TEST_CASE("A stride multiplies the requests, until each lane has its own") {
  for (const auto& [stride, requests] : {std::pair{8, 8U}, {32, 32U}, {64, 64U}, {4096, 64U}})
    CHECK(merge({.bytes = 4, .lanes = kAll, .stride = stride}, 64).size() == requests);
  // Lanes 0 and 1 are at bytes 0 and 32, which are sectors 0 and 2.
  CHECK(merge({.bytes = 4, .lanes = 0b11, .stride = 32}, 64) == Requests{{0, 8, 0b0101, 1}});
}

TEST_CASE("Lanes that read one address make one request, which counts the bytes of them all") {
  CHECK(merge({.bytes = 4, .lanes = kAll, .base = 84}, 64) == Requests{{64, 256, 0b0010, 1}});
}

TEST_CASE("Inactive lanes ask for nothing") {
  // Lane 1 is at byte 4, and lane 63 at byte 252, in the last sector of the fourth line.
  CHECK(merge({.bytes = 4, .lanes = 1ULL << 63 | 2, .stride = 4}, 64) ==
        Requests{{0, 4, 0b0001, 1}, {192, 4, 0b1000, 1}});
}

TEST_CASE("An element that straddles two lines is in both requests") {
  CHECK(merge({.bytes = 16, .lanes = 1, .base = 56}, 64) ==
        Requests{{0, 8, 0b1000, 1}, {64, 8, 0b0001, 1}});
}

TEST_CASE("Scattered lanes merge wherever they are in the wave") {
  const std::array<std::uint64_t, 64> addresses = {700, 0, 644, 48, 4000};
  CHECK(merge({.bytes = 4, .lanes = 0b11111, .addresses = addresses.data()}, 64) ==
        Requests{{640, 8, 0b1001, 1}, {0, 8, 0b1001, 1}, {3968, 4, 0b0100, 1}});
}

TEST_CASE("Lines stay apart when their hashes collide") {
  // 32 lines in 1024 buckets collide in about two waves of five. Lanes l and l + 32 share a line.
  std::array<std::uint64_t, 64> addresses{};
  for (std::uint64_t wave = 0; wave < 100; ++wave) {
    for (unsigned lane = 0; lane < 64; ++lane)
      addresses[lane] = 64ULL * scramble(32 * wave + lane % 32);
    Requests expected(32);
    for (unsigned lane = 0; lane < 32; ++lane) expected[lane] = {addresses[lane], 8, 1, 1};
    REQUIRE(merge({.bytes = 4, .lanes = kAll, .addresses = addresses.data()}, 64) == expected);
  }
}

TEST_CASE("Each coalescing group sends its own copy of a request") {
  // 64 consecutive bytes are one line, which each of the four quarters of the wave asks for.
  const AccessRecord bytes{.bytes = 1, .lanes = kAll, .stride = 1};
  CHECK(merge(bytes, 64, 16) == Requests{{0, 64, 0b1111, 4}});
  CHECK(merge(bytes, 64, 64) == Requests{{0, 64, 0b1111, 1}});
}

TEST_CASE("A quad is regular when its lanes are consecutive or all alike") {
  const auto is_regular = [](std::array<std::uint64_t, 64> addresses, std::uint64_t lanes) {
    return has_regular_quads({.bytes = 4, .lanes = lanes, .addresses = addresses.data()});
  };
  CHECK(is_regular({100, 104, 108, 112, 8, 8, 8, 8}, 0xff));
  CHECK(!is_regular({100, 104, 108, 112, 8, 8, 12, 12}, 0xff));
  CHECK(is_regular({100, 999, 108, 112}, 0b1101));
  CHECK(!has_regular_quads({.bytes = 4, .lanes = kAll, .stride = 8}));
}

TEST_CASE("The lanes on the busiest address of a request are counted") {
  // The first line has three lanes at 8 and one at 12. The lanes at 72 are in the next line.
  const std::array<std::uint64_t, 64> addresses = {8, 72, 12, 8, 72, 8};
  const AccessRecord access{.bytes = 4, .lanes = 0b111111, .addresses = addresses.data()};
  CHECK(most_on_one_address(access, {.address = 0, .bytes = 16}, 64) == 3);
  CHECK(most_on_one_address(access, {.address = 64, .bytes = 8}, 64) == 2);
}

}  // namespace
}  // namespace clscope::sim::timing
