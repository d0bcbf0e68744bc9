#include "sim/timing/cu/group_processor.h"

namespace clscope::sim::timing {

template <class T>
std::uint32_t GroupProcessor::SlotPool<T>::take() {
  if (free.empty()) {
    items.push_back(std::make_unique<T>());
    return items.size() - 1;
  }
  std::ranges::pop_heap(free, std::greater{});
  const std::uint32_t slot = free.back();
  free.pop_back();
  return slot;
}

template <class T>
void GroupProcessor::SlotPool<T>::give_back(std::uint32_t slot) {
  free.push_back(slot);
  std::ranges::push_heap(free, std::greater{});
}

GroupProcessor::Shares GroupProcessor::shares_of_one_wave(const arch::Device& device,
                                                          const arch::Occupancy& occupancy) {
  Shares shares{};
  for (const arch::Occupancy::Bound bound : occupancy.bounds) {
    const auto waves = static_cast<std::uint64_t>(bound.waves_per_cu * device.cus_per_group());
    shares[static_cast<std::size_t>(bound.limiter)] = kWhole / waves;
  }
  return shares;
}

GroupProcessor::GroupProcessor(const arch::Device& device, std::uint32_t number,
                               std::vector<ComputeUnit*> cus)
    : device_(device), number_(number), count_(device.group_processors()), cus_(std::move(cus)) {
  for (ComputeUnit* cu : cus_) {
    for (Simd& simd : cu->simds) {
      simd.number = simds_.size();
      simds_.push_back(&simd);
    }
  }
}

ResidentGroup& GroupProcessor::add_group() {
  const std::uint32_t slot = groups_.take();
  ResidentGroup& group = *groups_.items[slot];
  group.processor = number_;
  group.slot = slot * count_ + number_;
  return group;
}

Wave& GroupProcessor::add_wave() {
  const std::uint32_t simds = simds_.size();
  std::uint32_t emptiest = next_simd_;
  for (std::uint32_t i = 1; i < simds; ++i) {
    const std::uint32_t other = (next_simd_ + i) % simds;
    if (simds_[other]->waves < simds_[emptiest]->waves) emptiest = other;
  }
  next_simd_ = (emptiest + 1) % simds;
  const std::uint32_t slot = waves_.take();
  Wave& wave = *waves_.items[slot];
  wave.slot = slot * count_ + number_;
  wave.simd = simds_[emptiest];
  ++wave.simd->waves;
  return wave;
}

bool GroupProcessor::is_held_until_group_ends(arch::Limiter resource) const {
  return !device_.rules().residency.waves_free_their_own_resources ||
         resource == arch::Limiter::lds || resource == arch::Limiter::group_slots;
}

void GroupProcessor::remove(Wave& wave) {
  ResidentGroup& group = *wave.group;
  --wave.simd->waves;
  waves_.give_back(wave.slot / count_);
  const bool is_last = --group.resident_waves == 0;
  // A partial group, at the edge of the range, has fewer waves than were reserved for it.
  const std::uint32_t reserved = wave.launch->occupancy.waves_per_group;
  const Shares shares = shares_of_one_wave(device_, wave.launch->occupancy);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const std::uint32_t by_wave = is_held_until_group_ends(static_cast<arch::Limiter>(i)) ? 0 : 1;
    const std::uint32_t by_group = is_last ? reserved - by_wave * group.waves : 0;
    used_[i] -= shares[i] * (by_wave + by_group);
  }
  if (is_last) groups_.give_back(group.slot / count_);
}

void GroupProcessor::add_unfinished_waves(const ActiveLaunch& launch,
                                          std::vector<const Wave*>& waves) const {
  for (const std::unique_ptr<Wave>& wave : waves_.items) {
    if (!wave->has_finished() && wave->launch == &launch) waves.push_back(wave.get());
  }
}

void GroupProcessor::reset() {
  next_simd_ = 0;
  for (Simd* simd : simds_) simd->vector_alu.clear();
  if (used_ == Shares{}) return;
  used_ = {};
  waves_ = {};
  groups_ = {};
  for (Simd* simd : simds_) simd->waves = 0;
  for (ComputeUnit* cu : cus_) cu->mshr_queue.clear();
}

}  // namespace clscope::sim::timing
