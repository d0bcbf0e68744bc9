#include "sim/timing/cu/lds_banks.h"

#include <catch2/catch.hpp>

namespace clscope::sim::timing {
namespace {

using program::AccessKind;

// A wave of 64 lanes takes two passes of 32 dwords.
constexpr LdsBanks kBanks{.banks = 32, .wave_size = 64};

using Clocks = std::pair<unsigned, unsigned>;  // With and without the conflicts.

Clocks cost(const AccessRecord& access, AccessKind kind = AccessKind::load,
            const LdsBanks& banks = kBanks, bool is_compare_exchange = false) {
  const LdsCost result = banks.cost_of(access, kind, is_compare_exchange);
  return {result.clocks, result.ideal_clocks};
}

AccessRecord strided(std::int64_t stride, std::uint16_t bytes = 4, std::uint64_t lanes = ~0ULL) {
  return {.bytes = bytes, .lanes = lanes, .stride = stride};
}

TEST_CASE("A stride of s dwords puts gcd(s, 32) lanes of a pass on one bank") {
  for (const auto& [dwords, ways] :
       {std::pair{1, 1U}, {2, 2U}, {3, 1U}, {12, 4U}, {32, 32U}, {33, 1U}}) {
    CAPTURE(dwords);
    CHECK(cost(strided(4 * dwords)) == Clocks{2 * ways, 2});
  }
}

TEST_CASE("Lanes share a dword that they read or write, but not one that they update") {
  CHECK(cost(strided(0)) == Clocks{2, 2});
  CHECK(cost(strided(0), AccessKind::store) == Clocks{2, 2});
  CHECK(cost(strided(1, 1)) == Clocks{2, 2});  // Four lanes' bytes are in each dword.
  CHECK(cost(strided(0), AccessKind::atomic) == Clocks{64, 2});
  CHECK(cost(strided(4), AccessKind::atomic) == Clocks{2, 2});
}

TEST_CASE("Wider elements take more passes of fewer lanes") {
  CHECK(cost(strided(8, 8)) == Clocks{4, 4});     // 16 lanes fill the 32 banks.
  CHECK(cost(strided(16, 16)) == Clocks{8, 8});   // 8 lanes do.
  CHECK(cost(strided(32, 16)) == Clocks{16, 8});  // Lanes l and l + 4 meet on four banks.
}

TEST_CASE("Only the lanes of one pass can conflict") {
  // Dwords 0, 32 and 64 are all in bank 0, and dword 1 is in bank 1.
  std::array<std::uint64_t, 64> addresses = {0, 128, 128, 256, 4};
  addresses[40] = 384;
  AccessRecord access{.bytes = 4, .lanes = 1ULL << 40 | 0b11111, .addresses = addresses.data()};
  CHECK(cost(access) == Clocks{3 + 1, 2});
  access.lanes =
      0b10110;  // Dwords 32, 32 and 1. The second pass is empty, and still takes a clock.
  CHECK(cost(access) == Clocks{1 + 1, 2});
}

TEST_CASE("Sixteen banks need two clocks for a pass, and that is no conflict") {
  constexpr LdsBanks kSixteen{.banks = 16, .wave_size = 64};
  CHECK(cost(strided(4), AccessKind::load, kSixteen) == Clocks{4, 4});
  CHECK(cost(strided(8), AccessKind::load, kSixteen) == Clocks{8, 4});
}

TEST_CASE("The operand bus slows writes, and hides small conflicts") {
  constexpr LdsBanks kGcn{.banks = 32, .wave_size = 64, .has_operand_bus = true};
  // For each half of the wave the bus takes a clock for the addresses and one for each dword.
  CHECK(cost(strided(4), AccessKind::load, kGcn) == Clocks{2, 2});
  CHECK(cost(strided(4), AccessKind::store, kGcn) == Clocks{4, 4});
  CHECK(cost(strided(4), AccessKind::atomic, kGcn, true) == Clocks{6, 6});
  CHECK(cost(strided(8), AccessKind::store, kGcn) == Clocks{4, 4});
  CHECK(cost(strided(16), AccessKind::store, kGcn) == Clocks{8, 4});
}

TEST_CASE("Lanes share a clock only if they read the very same dword, however far apart they are") {
  const std::uint64_t distance = GENERATE(128, 1 << 14, 1 << 20);
  const std::array<std::uint64_t, 64> addresses = {0, distance, 0, 2 * distance, distance};
  const AccessRecord listed{.bytes = 4, .lanes = 0b11111, .addresses = addresses.data()};
  CHECK(kBanks.cost_of(listed, AccessKind::load, false).clocks == 3 + 1);
}

}  // namespace
}  // namespace clscope::sim::timing
