#include "sim/timing/cu/lds_banks.h"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

namespace clscope::sim::timing {
namespace {

constexpr unsigned kMostBanks = 128;

// The most dwords that any one bank has to give. Each lane wants `width` dwords, from its entry in
// `first_dwords` on. With `shares`, a dword that several lanes want counts once.
unsigned fullest_bank(std::span<const std::uint32_t> first_dwords, unsigned width, unsigned banks,
                      bool shares) {
  std::uint32_t low = UINT32_MAX;
  std::uint32_t high = 0;
  for (const std::uint32_t dword : first_dwords) {
    low = std::min(low, dword);
    high = std::max(high, dword);
  }
  if (shares && high - low + width <= banks) return 1;
  // Each bank has a bit for each hash of the dwords that it has been asked for. Only a dword whose
  // bit is set needs looking for among those.
  std::array<std::uint8_t, kMostBanks> counts{};
  std::array<std::uint64_t, kMostBanks> seen;
  std::fill_n(seen.begin(), banks, 0);
  std::array<std::uint32_t, kMostBanks> wanted;
  const unsigned bank_bits = std::countr_zero(banks);
  // Then no two dwords of a bank have the same bit.
  const bool are_bits_exact =
      (high - low + width) >> bank_bits < 64 && high - low < UINT32_MAX - width;
  unsigned size = 0;
  for (const std::uint32_t first : first_dwords) {
    for (std::uint32_t dword = first; dword != first + width; ++dword) {
      const unsigned bank = dword & (banks - 1);
      const std::uint64_t bit = 1ULL << (dword >> bank_bits) % 64;
      bool is_shared = shares && (seen[bank] & bit) != 0;
      if (!are_bits_exact && is_shared)
        is_shared =
            std::find(wanted.begin(), wanted.begin() + size, dword) != wanted.begin() + size;
      seen[bank] |= bit;
      wanted[size++] = dword;
      counts[bank] += is_shared ? 0 : 1;
    }
  }
  std::uint8_t most = 1;
  for (const std::uint8_t count : counts) most = std::max(most, count);
  return most;
}

// The clocks of the operand bus for 32 lanes of `width` dwords, from CLRX's timings of GCN.
unsigned bus_clocks(program::AccessKind kind, unsigned width, bool is_compare_exchange) {
  if (kind == program::AccessKind::load) return 0;
  if (is_compare_exchange) return 1 + 2 * width;
  return width == 2 ? 4 : 1 + width;
}

}  // namespace

LdsCost LdsBanks::cost_of(const AccessRecord& access, program::AccessKind kind,
                          bool is_compare_exchange) const {
  const unsigned width = std::min((access.bytes + 3U) / 4, 32U);
  const unsigned pass_lanes =
      std::clamp(std::max(banks, 32U) / std::bit_ceil(width), 1U, wave_size);
  const std::uint64_t all = ~0ULL >> (64 - pass_lanes);
  const bool shares = kind != program::AccessKind::atomic;
  const bool is_linear = access.addresses == nullptr && access.stride % 4 == 0;
  LdsCost cost;
  unsigned of_full_pass = 0;  // Evenly spaced lanes cost the same in every pass that has them all.
  for (unsigned first = 0; first < wave_size; first += pass_lanes) {
    const std::uint64_t lanes = access.lanes >> first & all;
    unsigned clocks = lanes == all ? of_full_pass : lanes == 0 ? 1 : 0;
    if (clocks == 0) {
      std::array<std::uint32_t, 64> dwords;
      unsigned count = 0;
      if (lanes == all && access.addresses != nullptr) {
        for (; count < pass_lanes; ++count) dwords[count] = access.address(first + count) / 4;
      } else {
        for (std::uint64_t left = lanes; left != 0; left &= left - 1) {
          dwords[count++] = access.address(first + std::countr_zero(left)) / 4;
        }
      }
      clocks = fullest_bank({dwords.data(), count}, width, banks, shares);
      if (is_linear && lanes == all) of_full_pass = clocks;
    }
    cost.clocks += clocks;
    cost.ideal_clocks += std::min(clocks, (pass_lanes * width + banks - 1) / banks);
  }
  if (has_operand_bus) {
    const unsigned bus = bus_clocks(kind, width, is_compare_exchange) * wave_size / 32;
    cost = {std::max(cost.clocks, bus), std::max(cost.ideal_clocks, bus)};
  }
  return cost;
}

}  // namespace clscope::sim::timing
