// The accesses that one wave made in its last block, kept for a listener.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <vector>

#include "sim/exec/memory/observer.h"

namespace clscope::sim {

class AccessLog {
 public:
  void clear() {
    records_.clear();
    index_counts.clear();
    lists_used_ = 0;
    shared_count_ = 0;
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

  // The accesses of a block often differ only in where they start, and then share their list.
  void list_offsets(AccessRecord& record, const std::int32_t* delta, std::int64_t scale) {
    for (unsigned i = 0; i < std::min<std::size_t>(shared_count_, shared_.size()); ++i) {
      const Shared& known = shared_[i];
      if (known.scale != scale || !std::equal(delta, delta + kLanes, known.delta.begin())) continue;
      record.addresses = known.list;
      return;
    }
    std::uint64_t* list = list_addresses(record);
    for (unsigned lane = 0; lane < kLanes; ++lane) list[lane] = delta[lane] * scale;
    Shared& fresh = shared_[shared_count_++ % shared_.size()];
    fresh.scale = scale;
    fresh.list = list;
    std::copy_n(delta, kLanes, fresh.delta.begin());
  }

  std::span<const AccessRecord> records() const { return records_; }

  Observer* observer = nullptr;  // When set, it is told at once, and nothing is kept.
  std::vector<std::uint8_t> index_counts;

 private:
  struct Shared {
    std::int64_t scale;
    const std::uint64_t* list;
    std::array<std::int32_t, kLanes> delta;
  };
  // Only one wave of a thread runs at a time, so they can all use the same memory.
  static inline thread_local std::array<Shared, 4> shared_;
  unsigned shared_count_ = 0;
  std::vector<AccessRecord> records_;
  std::deque<std::array<std::uint64_t, kLanes>> lists_;
  std::size_t lists_used_ = 0;
};

}  // namespace clscope::sim
