// The accesses that one wave made in its last block, kept for a listener.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <deque>
#include <memory>
#include <vector>

#include "sim/exec/memory/observer.h"

namespace clscope::sim {

class AccessLog {
 public:
  void clear() {
    records_.clear();
    index_counts.clear();
    lists_used_ = 0;
    ++visit_;
  }

  AccessRecord& add(const MemoryStep& step, program::Space space, const Region& region,
                    Mask lanes) {
    AccessRecord& record = records_.emplace_back();
    record.access = step.id;
    record.object = region.object;
    record.space = space;
    record.in_host_memory = region.in_host_memory;
    record.bytes = step.bytes;
    record.lanes = lanes;
    return record;
  }

  // Gives a record an address for each lane, to be filled in.
  std::uint64_t* list_addresses(AccessRecord& record) {
    if (lists_used_ == lists_.size()) lists_.emplace_back();
    std::uint64_t* list = lists_[lists_used_++].data();
    record.addresses = list;
    return list;
  }

  // Accesses often differ only in where they start, within a block and from wave to wave. They then
  // share their list, and its number tells a listener that it has met the list before.
  void list_offsets(AccessRecord& record, const std::int32_t* delta, std::int64_t scale) {
    if (record.lanes >> kLanes / 2 == 0) return list_offsets<kLanes / 2>(record, delta, scale);
    list_offsets<kLanes>(record, delta, scale);
  }

  std::span<const AccessRecord> records() const { return records_; }

  Observer* observer = nullptr;  // When set, it is told at once, and nothing is kept.
  std::vector<std::uint8_t> index_counts;

 private:
  struct SharedList {
    std::uint64_t number = 0;
    std::uint64_t last_visit = 0;  // In which a record was given it.
    std::int64_t scale = 0;
    unsigned lanes = 0;
    std::array<std::int32_t, kLanes> delta;
    std::array<std::uint64_t, kLanes> offsets;
  };
  static constexpr unsigned kSharedBits = 7;

  template <unsigned Lanes>
  static std::size_t hash_of(const std::int32_t* delta, std::int64_t scale) {
    std::uint64_t hash = scale;
    for (unsigned lane = 0; lane < Lanes; lane += 2) {
      std::uint64_t pair = 0;
      std::memcpy(&pair, delta + lane, sizeof pair);
      hash = std::rotl(hash, 7) + pair;
    }
    return (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 >> (64 - kSharedBits);
  }

  template <unsigned Lanes>
  void list_offsets(AccessRecord& record, const std::int32_t* delta, std::int64_t scale) {
    const auto matches = [&](const SharedList* list) {
      if (list == nullptr || list->scale != scale || list->lanes != Lanes) return false;
      std::int32_t differences = 0;
      for (unsigned lane = 0; lane < Lanes; ++lane) differences |= list->delta[lane] ^ delta[lane];
      return differences == 0;
    };
    const auto fill = [&](std::uint64_t* offsets) {
      for (unsigned lane = 0; lane < Lanes; ++lane) offsets[lane] = delta[lane] * scale;
    };
    SharedList*& list = last_of_access_[record.access % last_of_access_.size()];
    bool is_known = matches(list);
    if (!is_known) {
      std::unique_ptr<SharedList>& place = shared_[hash_of<Lanes>(delta, scale)];
      if (!place) place = std::make_unique<SharedList>();
      list = place.get();
      is_known = matches(list);
    }
    if (is_known) {
      record.list_number = list->number;
    } else if (list->last_visit == visit_) {
      return fill(list_addresses(record));
    } else {
      list->number = ++lists_made_;
      list->scale = scale;
      list->lanes = Lanes;
      std::copy_n(delta, Lanes, list->delta.begin());
      fill(list->offsets.data());
    }
    list->last_visit = visit_;
    record.addresses = list->offsets.data();
  }

  std::array<std::unique_ptr<SharedList>, 1 << kSharedBits> shared_;  // By their hashes.
  std::array<SharedList*, 128> last_of_access_{};
  std::uint64_t lists_made_ = 0;
  std::uint64_t visit_ = 1;
  std::vector<AccessRecord> records_;
  std::deque<std::array<std::uint64_t, kLanes>> lists_;
  std::size_t lists_used_ = 0;
};

}  // namespace clscope::sim
