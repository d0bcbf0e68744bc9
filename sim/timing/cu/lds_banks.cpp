#include "sim/timing/cu/lds_banks.h"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

namespace clscope::sim::timing {
namespace {

constexpr unsigned kMostBanks = 128;

// The most dwords that any one bank has to give. With `shares`, a dword that several lanes want
// counts once.
unsigned fullest_bank(std::span<const std::uint32_t> dwords, unsigned banks, bool shares) {
  std::int32_t low = 0;
  std::int32_t high = 0;
  for (const std::uint32_t dword : dwords) {
    low = std::min<std::int32_t>(low, dword - dwords[0]);
    high = std::max<std::int32_t>(high, dword - dwords[0]);
  }
  const std::uint32_t span = static_cast<std::uint32_t>(high) - low;
  if (shares && span < banks) return 1;
  std::array<std::uint8_t, kMostBanks> counts{};
  if (shares) {
    // A bit for each hash of a dword. Only one whose bit is set needs looking for among the others.
    constexpr std::uint32_t kBits = 4096;
    std::array<std::uint32_t, kBits / 32> seen{};
    for (const std::uint32_t& dword : dwords) {
      std::uint32_t& word = seen[dword % kBits / 32];
      unsigned is_shared = word >> dword % 32 & 1;
      if (span >= kBits && is_shared != 0)
        is_shared = std::find(dwords.data(), &dword, dword) != &dword;
      word |= 1U << dword % 32;
      counts[dword & (banks - 1)] += 1 - is_shared;
    }
  } else {
    for (const std::uint32_t dword : dwords) ++counts[dword & (banks - 1)];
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

unsigned dwords_of(unsigned bytes) { return std::min((bytes + 3) / 4, 32U); }

}  // namespace

unsigned LdsBanks::pass_lanes(unsigned bytes) const {
  return std::clamp(std::max(banks, 32U) / std::bit_ceil(dwords_of(bytes)), 1U, wave_size);
}

LdsCost LdsBanks::cost_of(const AccessRecord& access, program::AccessKind kind,
                          bool is_compare_exchange) const {
  const unsigned width = dwords_of(access.bytes);
  const unsigned pass_lanes = this->pass_lanes(access.bytes);
  const std::uint64_t all = ~0ULL >> (64 - pass_lanes);
  const bool shares = kind != program::AccessKind::atomic;
  const bool is_linear = access.addresses == nullptr && access.stride % 4 == 0;
  LdsCost cost;
  unsigned of_full_pass = 0;  // Evenly spaced lanes cost the same in every pass that has them all.
  for (unsigned first = 0; first < wave_size; first += pass_lanes) {
    const std::uint64_t lanes = access.lanes >> first & all;
    unsigned clocks = lanes == all ? of_full_pass : lanes == 0 ? 1 : 0;
    if (clocks == 0) {
      std::array<std::uint32_t, kMostBanks> dwords;
      unsigned count = 0;
      if (lanes == all && access.addresses != nullptr) {
        for (; count < pass_lanes; ++count)
          dwords[count] = (access.base + access.addresses[first + count]) / 4;
      } else {
        for (std::uint64_t left = lanes; left != 0; left &= left - 1) {
          dwords[count++] = access.address(first + std::countr_zero(left)) / 4;
        }
      }
      for (unsigned i = count; i < count * width; ++i) dwords[i] = dwords[i - count] + 1;
      clocks = fullest_bank({dwords.data(), count * width}, banks, shares);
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
