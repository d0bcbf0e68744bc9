// The compute units that one work-group spreads over: the two of a WGP on RDNA, and a single one
// before RDNA and in CU mode. It takes a group while each of its resources has room for it, and
// puts each wave on the SIMD that has the fewest.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "sim/timing/cu/compute_unit.h"

namespace clscope::sim::timing {

class GroupProcessor {
 public:
  // How much is taken of each resource, by arch::Limiter. These are fractions of the whole, so that
  // the groups of different kernels can be added up.
  using Shares = std::array<std::uint64_t, arch::kLimiters>;
  static Shares shares_of_one_wave(const arch::Device& device, const arch::Occupancy& occupancy);

  GroupProcessor(const arch::Device& device, std::uint32_t number, std::vector<ComputeUnit*> cus);

  // Takes the resources of one group if they are free, and gives whether they were.
  bool try_reserve(const Shares& needed) {
    for (std::size_t i = 0; i < needed.size(); ++i) {
      if (used_[i] + needed[i] > kWhole) return false;
    }
    for (std::size_t i = 0; i < needed.size(); ++i) used_[i] += needed[i];
    return true;
  }
  // These hand out slots for what was reserved.
  ResidentGroup& add_group();
  Wave& add_wave();
  // Frees the wave's slot and, with the last wave, all that its group held.
  void remove(Wave& wave);

  void add_unfinished_waves(const ActiveLaunch& launch, std::vector<const Wave*>& waves) const;
  // Drops whatever is resident.
  void reset();

 private:
  static constexpr std::uint64_t kWhole = 1ULL << 40;

  // The lowest free slot is taken first, so that where a launch's scratch lies does not depend on
  // earlier launches.
  template <class T>
  struct SlotPool {
    std::vector<std::unique_ptr<T>> items;
    std::vector<std::uint32_t> free;  // A heap.
    std::uint32_t take();
    void give_back(std::uint32_t slot);
  };

  bool is_held_until_group_ends(arch::Limiter resource) const;

  const arch::Device& device_;
  std::uint32_t number_;
  std::uint32_t count_;  // Of the chip's processors. Slots on the chip are numbered across them.
  std::vector<ComputeUnit*> cus_;
  std::vector<Simd*> simds_;
  std::uint32_t next_simd_ = 0;  // Wins a tie for the emptiest.
  Shares used_{};
  SlotPool<Wave> waves_;
  SlotPool<ResidentGroup> groups_;
};

}  // namespace clscope::sim::timing
