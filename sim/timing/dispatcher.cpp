#include "sim/timing/dispatcher.h"

namespace clscope::sim::timing {
namespace {

constexpr std::uint64_t kWhole = 1ULL << 40;

}  // namespace

template <class T>
std::uint32_t Dispatcher::Slots<T>::take() {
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
void Dispatcher::Slots<T>::give_back(std::uint32_t slot) {
  free.push_back(slot);
  std::ranges::push_heap(free, std::greater{});
}

Dispatcher::Dispatcher(const arch::Device& device)
    : device_(device), units_(device.compute_units / device.cus_per_group()) {
  const std::uint32_t per_cu = device.simd.per_cu;
  for (std::uint32_t number = 0; number < units_.size(); ++number) {
    std::vector<Simd>& simds = units_[number].simds;
    simds.resize(per_cu * device.cus_per_group());
    for (std::uint32_t i = 0; i < simds.size(); ++i) {
      simds[i].number = i;
      simds[i].cu = number * device.cus_per_group() + i / per_cu;
      simds[i].scalar = &simds[device.core == arch::Core::rdna ? i : 0].own_scalar;
    }
  }
}

Dispatcher::Shares Dispatcher::shares_of_wave(const Run& run) const {
  Shares shares{};
  for (const arch::Occupancy::Bound bound : run.occupancy.bounds) {
    const auto waves = static_cast<std::uint64_t>(bound.waves_per_cu * device_.cus_per_group());
    shares[static_cast<std::size_t>(bound.limiter)] = kWhole / waves;
  }
  return shares;
}

// From GCN on, a wave gives up its slot and its registers as soon as it ends.
bool Dispatcher::is_held_by_group(std::size_t limiter) const {
  const auto which = static_cast<arch::Limiter>(limiter);
  return device_.core == arch::Core::terascale || which == arch::Limiter::lds ||
         which == arch::Limiter::group_slots;
}

std::optional<std::uint32_t> Dispatcher::place_group(const Run& run) {
  Shares needed = shares_of_wave(run);
  for (std::uint64_t& share : needed) share *= run.occupancy.waves_per_group;
  for (std::size_t tried = 0; tried < units_.size(); ++tried) {
    const std::uint32_t number = next_unit_;
    if (++next_unit_ == units_.size()) next_unit_ = 0;
    Shares& used = units_[number].used;
    if (!std::ranges::equal(used, needed, [](auto a, auto b) { return a + b <= kWhole; })) continue;
    for (std::size_t i = 0; i < kLimiters; ++i) used[i] += needed[i];
    return number;
  }
  return std::nullopt;
}

Group& Dispatcher::new_group(std::uint32_t unit) {
  Slots<Group>& groups = units_[unit].groups;
  const std::uint32_t slot = groups.take();
  Group& group = *groups.items[slot];
  group.unit = unit;
  group.slot = slot * units_.size() + unit;

  return group;
}

Wave& Dispatcher::new_wave(std::uint32_t number) {
  Unit& unit = units_[number];
  const std::uint32_t count = unit.simds.size();
  std::uint32_t emptiest = unit.next_simd;
  for (std::uint32_t i = 1; i < count; ++i) {
    const std::uint32_t other = (unit.next_simd + i) % count;
    if (unit.simds[other].waves < unit.simds[emptiest].waves) emptiest = other;
  }
  unit.next_simd = (emptiest + 1) % count;
  const std::uint32_t slot = unit.waves.take();
  Wave& wave = *unit.waves.items[slot];
  wave.slot = slot * units_.size() + number;
  wave.simd = &unit.simds[emptiest];
  ++wave.simd->waves;
  return wave;
}

void Dispatcher::remove(Wave& wave) {
  Group& group = *wave.group;
  Unit& unit = units_[group.unit];
  --wave.simd->waves;
  unit.waves.give_back(wave.slot / units_.size());
  const bool is_last = --group.resident == 0;
  const std::uint32_t planned = wave.run->occupancy.waves_per_group;
  const Shares shares = shares_of_wave(*wave.run);
  for (std::size_t i = 0; i < kLimiters; ++i) {
    const std::uint32_t given_back = is_held_by_group(i) ? 0 : 1;
    unit.used[i] -= shares[i] * (given_back + (is_last ? planned - given_back * group.waves : 0));
  }
  if (!is_last) return;
  group.run.reset();
  unit.groups.give_back(group.slot / units_.size());
}

std::vector<const Wave*> Dispatcher::waves_of(const Run& run) const {
  std::vector<const Wave*> waves;
  for (const Unit& unit : units_) {
    for (const std::unique_ptr<Wave>& wave : unit.waves.items) {
      if (wave->step != nullptr && wave->run == &run) waves.push_back(wave.get());
    }
  }
  return waves;
}

void Dispatcher::reset() {
  next_unit_ = 0;
  for (Unit& unit : units_) {
    unit.next_simd = 0;
    for (Simd& simd : unit.simds) simd.vector.clear();
    if (unit.used == Shares{}) continue;
    unit.used = {};
    unit.waves = {};
    unit.groups = {};
    for (Simd& simd : unit.simds) simd.waves = 0;
  }
}

}  // namespace clscope::sim::timing
