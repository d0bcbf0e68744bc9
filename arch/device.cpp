#include "arch/device.h"

#include <algorithm>
#include <array>

namespace clscope::arch {

bool Device::is_estimate(std::string_view key) const {
  const auto found = provenance.find(key);
  return found != provenance.end() && (found->second.kind == Provenance::Kind::estimate ||
                                       found->second.kind == Provenance::Kind::fitted);
}

std::uint32_t Device::lanes_per_cu() const {
  const std::uint32_t slots =
      rules().instruction_set.is_vliw ? vliw.vector_slots + vliw.transcendental_slots : 1;
  return simd.per_cu * simd.lanes * slots;
}

std::uint32_t Device::scalar_alus_per_cu() const {
  return rules().issue.scalar_alu_per_simd ? simd.per_cu : 1;
}

std::uint32_t Device::vector_registers_per_lane() const {
  const FamilyRules::InstructionSet& isa = rules().instruction_set;
  const std::uint32_t all =
      registers.vector_kib_per_simd * 1024 / 4 / wave_size / isa.dwords_per_register;
  // Each of the two waves that alternate on a VLIW SIMD has its own clause temporaries.
  return all - (isa.is_vliw ? std::min(all, 2 * vliw.clause_temporaries) : 0);
}

std::uint32_t Device::memory_channels() const { return memory.bus_bits / memory.channel_bits; }

std::uint64_t Device::memory_bytes() const {
  const double usable_mib = memory.size_mib * (memory.ecc ? 1 - memory.ecc_share : 1);
  return static_cast<std::uint64_t>(usable_mib) << 20;
}

// A multiply-add counts as two operations.
double Device::fp32_gflops() const {
  return 2e-3 * compute_units * lanes_per_cu() * clock_mhz * fp32_issue;
}
double Device::fp64_gflops() const { return fp32_gflops() / fp32_issue * fp64_rate; }
double Device::bandwidth_gbs() const { return memory.bus_bits * memory.mtps / 8000; }

double Device::link_gbs() const {
  if (is_apu()) return link.snooped_gbs;
  // By PCIe generation: a lane's signalling rate, less what its line code takes.
  constexpr std::array kLaneGbs = {0.0, 0.25, 0.5, 0.984375, 1.96875, 3.9375, 7.5625};
  return kLaneGbs.at(link.pcie_gen) * link.pcie_lanes;
}

}  // namespace clscope::arch
