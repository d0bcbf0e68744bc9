// The banks of the LDS, and what one access costs them. Lanes are served 128 bytes at a time. A
// bank gives one dword in a clock, so the bank that is asked for the most dwords sets the time.
// Lanes that read or write the same dword share its clock, but each lane of an atomic needs its
// own.
#pragma once

#include <array>

#include "sim/exec/launch/execution.h"

namespace clscope::sim::timing {

struct LdsCost {
  std::uint32_t clocks = 0;
  std::uint32_t ideal_clocks = 0;  // Without bank conflicts.
};

struct LdsBanks {
  LdsCost cost_of(const AccessRecord& access, program::AccessKind kind,
                  bool is_compare_exchange) const;

  std::uint32_t banks = 0;  // A power of two.
  std::uint32_t wave_size = 0;
  // Whether the addresses and data of a write cross a bus, which can be slower than the banks.
  bool has_operand_bus = false;
};

// Remembers the costs of a wave's last two reads. Moving all lanes by a whole number of dwords
// changes no conflict, and most reads of one block differ in just that way.
class RecentLdsReads {
 public:
  // The access's list of addresses must keep its contents until clear().
  LdsCost cost_of(const LdsBanks& banks, const AccessRecord& access) {
    const Pattern pattern{access.addresses, access.stride, access.lanes, access.bytes};
    for (const Read& read : reads_) {
      if (read.pattern == pattern) return read.cost;
    }
    reads_[1] = reads_[0];
    reads_[0] = {pattern, banks.cost_of(access, program::AccessKind::load, false)};
    return reads_[0].cost;
  }
  void clear() {
    for (Read& read : reads_) read.pattern.lanes = 0;
  }

 private:
  struct Pattern {
    const std::uint64_t* addresses = nullptr;
    std::int64_t stride = 0;
    std::uint64_t lanes = 0;
    std::uint32_t bytes = 0;
    bool operator==(const Pattern&) const = default;
  };
  struct Read {
    Pattern pattern;
    LdsCost cost;
  };

  std::array<Read, 2> reads_;  // The newest first.
};

}  // namespace clscope::sim::timing
