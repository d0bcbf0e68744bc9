// Finds the lanes and addresses of a memory instruction. The executor records them for each access
// of the wave code, but the back end may have split an access over several instructions, merged
// several into one, or added a spill.
#pragma once

#include <array>
#include <bit>

#include "sim/timing/cu/wave.h"

namespace clscope::sim::timing {

inline std::uint64_t first_address(const AccessRecord& access) {
  return access.address(std::countr_zero(access.lanes));
}

class LaneAddresses {
 public:
  LaneAddresses(const Wave& wave, const TimedOp& op, std::uint32_t wave_size);
  // The record may point into this object.
  LaneAddresses(const LaneAddresses&) = delete;
  LaneAddresses& operator=(const LaneAddresses&) = delete;

  // Replaces every lane's address by a function of it.
  void transform(std::uint32_t wave_size, const auto& function) {
    for (unsigned lane = 0; lane < wave_size; ++lane)
      shifted_[lane] = function(record.address(lane));
    record.base = 0;
    record.addresses = shifted_.data();
  }
  void shift(std::uint64_t bytes, std::uint32_t wave_size) {
    transform(wave_size, [&](std::uint64_t address) { return address + bytes; });
  }
  // Whether the record's list of addresses is this object's, and not the executor's.
  bool owns_list() const { return record.addresses == shifted_.data(); }

  // Counts the lanes and their bytes in the op's tallies, and gives the one for all its objects.
  MemoryTally& count(const Wave& wave, const TimedOp& op, unsigned lanes) const;

  AccessRecord record;  // It has no lanes when the executor knows of no such access.

 private:
  const AccessRecord* first_ = nullptr;  // The executor's, for the op's first part that has lanes.
  std::array<std::uint64_t, 64> shifted_;
};

}  // namespace clscope::sim::timing
