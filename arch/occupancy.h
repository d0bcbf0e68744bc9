// How many waves of a kernel a compute unit holds at once, what limits that, and how to get more.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "arch/device.h"
#include "program/machine_code.h"

namespace clscope::arch {

// The resources that waves need.
enum class Limiter : std::uint8_t {
  wave_slots,
  vector_registers,
  scalar_registers,
  lds,
  group_slots,
  chip_waves,
};
inline constexpr std::size_t kLimiters = static_cast<std::size_t>(Limiter::chip_waves) + 1;

// The spelling that reports use, such as "vector-registers".
std::string_view name_of(Limiter limiter);

struct GroupNeeds {
  std::uint32_t vector_registers = 0;
  std::uint32_t scalar_registers = 0;
  std::uint64_t lds_bytes = 0;  // With __local arguments.
  std::uint32_t group_size = 256;
};

// On RDNA outside CU mode a group spreads over the two CUs of a WGP, so a CU's share of the waves
// can be a half.
struct Occupancy {
  struct Bound {
    Limiter limiter = Limiter::wave_slots;
    double waves_per_cu = 0;  // What this resource alone would allow.
  };
  // What the kernel must give up for one more group to fit; 0 of what need not change.
  struct NextLevel {
    double waves_per_cu = 0;  // That it would then reach. 0 when no saving would help.
    std::uint32_t vector_registers = 0;
    std::uint32_t scalar_registers = 0;
    std::uint64_t lds_bytes = 0;
  };

  double waves_per_cu = 0;  // 0 when not even one group fits.
  std::uint32_t max_waves_per_cu = 0;
  std::uint32_t waves_per_group = 0;
  std::uint32_t groups = 0;           // On one CU, or on one WGP.
  std::uint64_t resident_groups = 0;  // On the whole chip.
  Limiter limited_by = Limiter::wave_slots;
  std::vector<Bound> bounds;
  NextLevel next;
  std::string advice;  // `next` as a sentence; empty at full occupancy.
};

Occupancy occupancy_of(const Device& device, const GroupNeeds& needs);

}  // namespace clscope::arch
