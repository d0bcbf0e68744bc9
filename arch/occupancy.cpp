#include "arch/occupancy.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace clscope::arch {
namespace {

std::uint64_t round_up(std::uint64_t value, std::uint64_t granule) {
  return (value + granule - 1) / granule * granule;
}

// Waves that each resource allows on the compute units that one group spreads over.
class Limits {
 public:
  Limits(const Device& device, std::uint32_t waves_per_group)
      : device_(device),
        cus_(device.cus_per_group()),
        simds_(device.simd.per_cu * cus_),
        waves_per_group_(waves_per_group) {}

  std::uint64_t wave_slots() const { return std::uint64_t{device_.simd.max_waves} * simds_; }
  std::uint64_t chip_waves() const {
    return device_.dispatch.max_waves_per_chip * cus_ / device_.compute_units;
  }
  std::uint64_t group_slots() const {
    return std::uint64_t{device_.dispatch.max_groups_per_cu} * cus_ * waves_per_group_;
  }
  std::uint64_t vector(std::uint64_t registers) const {
    std::uint32_t granule = device_.registers.vector_granule;
    if (device_.rules().residency.wave64_halves_register_granule && device_.wave_size == 64)
      granule = std::max(1U, granule / 2);
    const std::uint64_t taken = round_up(std::max<std::uint64_t>(registers, 1), granule);
    return device_.vector_registers_per_lane() / taken * simds_;
  }
  std::uint64_t scalar(std::uint64_t registers) const {
    // LLVM's occupancy tables treat every count above this alike.
    constexpr std::uint64_t kMostCounted = 102;
    const std::uint64_t taken =
        round_up(std::max<std::uint64_t>(registers, 1), device_.registers.scalar_granule);
    return device_.registers.scalar_per_simd / std::min(taken, kMostCounted) * simds_;
  }
  std::uint64_t lds(std::uint64_t bytes) const {
    const std::uint64_t taken =
        round_up(std::max<std::uint64_t>(bytes, 1), device_.lds.granule_bytes);
    return std::uint64_t{device_.lds.size_kib} * 1024 * cus_ / taken * waves_per_group_;
  }

 private:
  const Device& device_;
  std::uint32_t cus_;
  std::uint32_t simds_;
  std::uint32_t waves_per_group_;
};

// How much of a resource must go for `waves_of` what is left to reach `wanted`. It is the whole
// `amount` when nothing is enough.
template <class Function>
std::uint64_t to_shed(std::uint64_t amount, std::uint64_t wanted, Function waves_of) {
  std::uint64_t fits = 0;
  for (std::uint64_t too_much = amount + 1; too_much - fits > 1;) {
    const std::uint64_t middle = fits + (too_much - fits) / 2;
    (waves_of(middle) >= wanted ? fits : too_much) = middle;
  }
  return amount - fits;
}

std::string advice_for(const Occupancy& occupancy) {
  const Occupancy::NextLevel& next = occupancy.next;
  if (next.waves_per_cu == 0) {
    if (occupancy.waves_per_cu >= occupancy.max_waves_per_cu) return "";
    if (occupancy.limited_by == Limiter::group_slots) return "Larger groups would give more waves.";
    return "Smaller groups would fill the remaining wave slots.";
  }
  std::string what;
  const auto add = [&](std::uint64_t amount, std::string_view one, std::string_view many) {
    if (amount == 0) return;
    what += fmt::format("{}{} {}", what.empty() ? "" : " and ", amount, amount == 1 ? one : many);
  };
  add(next.vector_registers, "vector register", "vector registers");
  add(next.scalar_registers, "scalar register", "scalar registers");
  add(next.lds_bytes, "byte of LDS", "bytes of LDS");
  return fmt::format("Shed {} to reach {} waves per CU.", what, next.waves_per_cu);
}

}  // namespace

std::string_view name_of(Limiter limiter) {
  constexpr std::array kNames = {"wave-slots", "vector-registers", "scalar-registers",
                                 "lds",        "group-slots",      "chip-waves"};
  return kNames.at(static_cast<std::size_t>(limiter));
}

Occupancy occupancy_of(const Device& device, const GroupNeeds& needs) {
  Occupancy result;
  const std::uint32_t per_group = (std::max(needs.group_size, 1U) - 1) / device.wave_size + 1;
  const Limits limits(device, per_group);
  const double cus = device.cus_per_group();
  result.waves_per_group = per_group;

  // On a tie the earlier bound is named, so those that the kernel cannot change come first.
  std::uint64_t groups = UINT64_MAX;
  const auto bound = [&](Limiter limiter, std::uint64_t waves) {
    result.bounds.push_back({limiter, static_cast<double>(waves) / cus});
    if (waves / per_group >= groups) return;
    groups = waves / per_group;
    result.limited_by = limiter;
  };
  std::uint64_t most_waves = limits.wave_slots();
  bound(Limiter::wave_slots, most_waves);
  if (device.dispatch.max_waves_per_chip != 0) {
    bound(Limiter::chip_waves, limits.chip_waves());
    most_waves = std::min(most_waves, limits.chip_waves());
  }
  if (device.rules().residency.every_group_takes_a_slot || per_group > 1) {
    bound(Limiter::group_slots, limits.group_slots());
  }
  const std::uint64_t most_groups = groups;
  const bool counts_scalar = device.registers.scalar_per_simd != 0;
  const bool counts_lds = needs.lds_bytes != 0 && device.lds.holds_local;
  bound(Limiter::vector_registers, limits.vector(needs.vector_registers));
  if (counts_scalar) bound(Limiter::scalar_registers, limits.scalar(needs.scalar_registers));
  if (counts_lds) bound(Limiter::lds, limits.lds(needs.lds_bytes));

  result.groups = groups;
  result.waves_per_cu = static_cast<double>(groups * per_group) / cus;
  result.max_waves_per_cu = most_waves / device.cus_per_group();
  result.resident_groups = groups * device.group_processors();

  if (groups < most_groups) {
    const std::uint64_t wanted = (groups + 1) * per_group;
    Occupancy::NextLevel& next = result.next;
    next.vector_registers =
        to_shed(needs.vector_registers, wanted, [&](auto count) { return limits.vector(count); });
    std::uint64_t waves = limits.vector(needs.vector_registers - next.vector_registers);
    if (counts_scalar) {
      next.scalar_registers =
          to_shed(needs.scalar_registers, wanted, [&](auto count) { return limits.scalar(count); });
      waves = std::min(waves, limits.scalar(needs.scalar_registers - next.scalar_registers));
    }
    if (counts_lds) {
      next.lds_bytes =
          to_shed(needs.lds_bytes, wanted, [&](auto bytes) { return limits.lds(bytes); });
      waves = std::min(waves, limits.lds(needs.lds_bytes - next.lds_bytes));
    }
    next.waves_per_cu =
        static_cast<double>(std::min(waves / per_group, most_groups) * per_group) / cus;
    if (waves < wanted) next = {};
  }
  result.advice = advice_for(result);
  return result;
}

}  // namespace clscope::arch
