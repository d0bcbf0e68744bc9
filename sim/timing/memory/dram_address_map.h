// Where an address lies in video memory. Consecutive chunks go to the channels in turn, a channel's
// bytes go to its banks in turn, `memory.bank_interleave_bytes` at a time, and a bank's bytes fill
// one row after another.
#pragma once

#include "sim/timing/memory/interleave.h"

namespace clscope::sim::timing {

struct DramLocation {
  std::uint32_t channel;
  std::uint32_t bank;
  std::uint64_t row;
};

class DramAddressMap {
 public:
  DramAddressMap(const arch::Memory& memory, std::uint32_t channels)
      : channels_(memory, channels),
        chunk_shift_(std::countr_zero(memory.interleave_bytes)),
        bank_shift_(std::countr_zero(memory.banks)),
        turn_shift_(std::countr_zero(std::max(
            std::min(memory.bank_interleave_bytes, memory.row_bytes), memory.interleave_bytes))),
        row_shift_(std::countr_zero(memory.row_bytes)),
        is_hashed_(memory.hashed_channels || memory.hashed_banks) {}

  [[gnu::always_inline]] DramLocation locate(std::uint64_t address) const {
    const auto [channel, round] = channels_.target_of(address);
    const std::uint64_t turn = round << chunk_shift_ >> turn_shift_;
    const std::uint64_t row = turn >> bank_shift_ << turn_shift_ >> row_shift_;
    const std::uint64_t bank = turn + (is_hashed_ ? scramble(row) : 0);
    return {channel, static_cast<std::uint32_t>(bank & ((1U << bank_shift_) - 1)), row};
  }

 private:
  Interleave channels_;
  unsigned chunk_shift_;
  unsigned bank_shift_;
  unsigned turn_shift_;
  unsigned row_shift_;
  bool is_hashed_;
};

}  // namespace clscope::sim::timing
