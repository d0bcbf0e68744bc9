#include "sim/timing/lds.h"

#include <algorithm>
#include <array>
#include <bit>

namespace clscope::sim::timing {
namespace {

constexpr unsigned kMostBanks = 128;

// `dwords` holds where each lane starts.
unsigned fullest_bank(std::span<const std::uint32_t> dwords, unsigned width, unsigned banks,
                      bool shares) {
  std::uint32_t low = UINT32_MAX;
  std::uint32_t high = 0;
  for (const std::uint32_t dword : dwords) {
    low = std::min(low, dword);
    high = std::max(high, dword);
  }
  if (shares && high - low + width <= banks) return 1;
  // Each bank's dwords form a list through `before`.
  std::array<std::uint8_t, kMostBanks> counts{};
  std::array<std::uint8_t, kMostBanks> newest;
  std::array<std::uint8_t, kMostBanks> before;
  std::array<std::uint32_t, kMostBanks> wanted;
  unsigned size = 0;
  unsigned most = 1;
  for (const std::uint32_t first : dwords) {
    for (std::uint32_t dword = first; dword != first + width; ++dword) {
      const unsigned bank = dword & (banks - 1);
      unsigned left = shares ? counts[bank] : 0;
      for (unsigned at = left != 0 ? newest[bank] : 0; left != 0 && wanted[at] != dword; --left) {
        at = before[at];
      }
      if (left != 0) continue;
      wanted[size] = dword;
      before[size] = counts[bank] != 0 ? newest[bank] : 0;
      newest[bank] = size++;
      most = std::max<unsigned>(most, ++counts[bank]);
    }
  }
  return most;
}

// From GCN on, the addresses and data of a write come over a bus that can be slower than the banks.
// These are CLRX's clocks for 32 lanes.
unsigned bus_clocks(program::AccessKind kind, unsigned width, bool compares) {
  if (kind == program::AccessKind::load) return 0;
  if (compares) return 1 + 2 * width;
  return width == 2 ? 4 : 1 + width;
}

}  // namespace

LdsCost lds_cost(const arch::Device& device, const AccessRecord& access, program::AccessKind kind,
                 bool compares) {
  const unsigned banks = device.lds.banks;
  const unsigned width = std::min((access.bytes + 3U) / 4, 32U);
  const unsigned together =
      std::clamp(std::max(banks, 32U) / std::bit_ceil(width), 1U, device.wave_size);
  const std::uint64_t all = ~0ULL >> (64 - together);
  const bool shares = kind != program::AccessKind::atomic;
  const bool is_linear = access.addresses == nullptr && access.stride % 4 == 0;
  LdsCost cost;
  unsigned of_full_turn = 0;  // Evenly spaced lanes cost the same in every turn.
  for (unsigned first = 0; first < device.wave_size; first += together) {
    const std::uint64_t lanes = access.lanes >> first & all;
    unsigned clocks = lanes == all ? of_full_turn : lanes == 0 ? 1 : 0;
    if (clocks == 0) {
      std::array<std::uint32_t, 64> dwords;
      unsigned count = 0;
      if (lanes == all && access.addresses != nullptr) {
        for (; count < together; ++count) dwords[count] = access.address(first + count) / 4;
      } else {
        for (std::uint64_t left = lanes; left != 0; left &= left - 1) {
          dwords[count++] = access.address(first + std::countr_zero(left)) / 4;
        }
      }
      clocks = fullest_bank({dwords.data(), count}, width, banks, shares);
      if (is_linear && lanes == all) of_full_turn = clocks;
    }
    cost.clocks += clocks;
    cost.ideal_clocks += std::min(clocks, (together * width + banks - 1) / banks);
  }
  if (device.core != arch::Core::terascale) {
    const unsigned bus = bus_clocks(kind, width, compares) * device.wave_size / 32;
    cost = {std::max(cost.clocks, bus), std::max(cost.ideal_clocks, bus)};
  }
  return cost;
}

}  // namespace clscope::sim::timing
