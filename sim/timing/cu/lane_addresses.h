// The lanes and addresses of a memory instruction, while they are being changed.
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
  // Takes what follows a deferred access in a trace.
  LaneAddresses(TraceReader& trace, std::uint32_t wave_size) : record(trace.take<AccessRecord>()) {
    if (record.addresses == nullptr) return;
    record.addresses = trace.next;
    record.list_number = 0;
    trace.next += wave_size;
  }
  // The record may point into this object.
  LaneAddresses(const LaneAddresses&) = delete;
  LaneAddresses& operator=(const LaneAddresses&) = delete;

  // Replaces every lane's address by a function of it.
  void transform(std::uint32_t wave_size, const auto& function) {
    for (unsigned lane = 0; lane < wave_size; ++lane)
      transformed_[lane] = function(record.address(lane));
    record.base = 0;
    record.addresses = transformed_.data();
  }

  AccessRecord record;

 private:
  std::array<std::uint64_t, 64> transformed_;
};

}  // namespace clscope::sim::timing
