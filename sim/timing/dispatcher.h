// Finds room for groups. A unit is what one group spreads over: a compute unit, or a WGP. Units and
// their SIMDs are filled in turn, and launches that run side by side share each resource.
#pragma once

#include <optional>

#include "sim/timing/wave.h"

namespace clscope::sim::timing {

class Dispatcher {
 public:
  explicit Dispatcher(const arch::Device& device);

  // Takes room for one group of the launch, and gives its unit.
  std::optional<std::uint32_t> place_group(const Run& run);
  Group& new_group(std::uint32_t unit);
  Wave& new_wave(std::uint32_t unit);
  // Frees the group too, after its last wave.
  void remove(Wave& wave);
  std::vector<const Wave*> waves_of(const Run& run) const;  // That have not finished.
  // Empties the chip.
  void reset();

 private:
  static constexpr std::size_t kLimiters = 6;
  using Shares = std::array<std::uint64_t, kLimiters>;  // By arch::Limiter.

  // The lowest free slot goes first, so that a launch's scratch does not depend on earlier ones.
  template <class T>
  struct Slots {
    std::vector<std::unique_ptr<T>> items;
    std::vector<std::uint32_t> free;  // A heap.
    std::uint32_t take();
    void give_back(std::uint32_t slot);
  };
  struct Unit {
    Shares used{};
    std::vector<Simd> simds;
    std::uint32_t next_simd = 0;
    Slots<Wave> waves;
    Slots<Group> groups;
  };

  Shares shares_of_wave(const Run& run) const;
  bool is_held_by_group(std::size_t limiter) const;

  const arch::Device& device_;
  std::vector<Unit> units_;
  std::uint32_t next_unit_ = 0;
};

}  // namespace clscope::sim::timing
