// The accesses that one wave made in its last block, kept for a listener.
#pragma once

#include <array>
#include <deque>
#include <vector>

#include "sim/exec/observer.h"

namespace clscope::sim {

class AccessLog {
 public:
  void clear() {
    records_.clear();
    lists_used_ = 0;
  }

  AccessRecord& add(const MemoryStep& step, program::Space space, const Region& region,
                    Mask lanes) {
    return records_.emplace_back(AccessRecord{step.id, region.object, space, region.in_host_memory,
                                              false, static_cast<std::uint16_t>(step.bytes),
                                              lanes});
  }

  // Gives a record an address for each lane, to be filled in.
  std::uint64_t* list_addresses(AccessRecord& record) {
    if (lists_used_ == lists_.size()) lists_.emplace_back();
    std::uint64_t* list = lists_[lists_used_++].data();
    record.addresses = list;
    return list;
  }

  std::span<const AccessRecord> records() const { return records_; }

  Observer* observer = nullptr;  // When set, it is told at once, and nothing is kept.

 private:
  std::vector<AccessRecord> records_;
  std::deque<std::array<std::uint64_t, kLanes>> lists_;
  std::size_t lists_used_ = 0;
};

}  // namespace clscope::sim
