#include "arch/device.h"

#include <algorithm>
#include <array>

namespace clscope::arch {
namespace {

std::vector<std::string> extensions_of(const Device& device) {
  std::vector<std::string> names;
  const auto add = [&](bool present, std::initializer_list<const char*> more) {
    if (present) names.insert(names.end(), more.begin(), more.end());
  };
  const Features& has = device.features;
  add(true, {"cl_khr_icd", "cl_amd_device_attribute_query"});
  add(has.byte_stores, {"cl_khr_byte_addressable_store"});
  add(has.atomics, {"cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
                    "cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics"});
  add(has.int64_atomics, {"cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"});
  add(has.images, {"cl_khr_3d_image_writes"});
  add(device.opencl_version >= "2.0",
      {"cl_khr_depth_images", "cl_khr_image2d_from_buffer", "cl_ext_float_atomics",
       "cl_khr_subgroups", "cl_khr_subgroup_extended_types", "cl_khr_subgroup_non_uniform_vote",
       "cl_khr_subgroup_ballot", "cl_khr_subgroup_non_uniform_arithmetic",
       "cl_khr_subgroup_shuffle", "cl_khr_subgroup_shuffle_relative",
       "cl_khr_subgroup_clustered_reduce"});
  // The HD 4000 has only AMD's own, looser form of fp64.
  add(device.fp64_rate > 0 && device.opencl_version != "1.0", {"cl_khr_fp64"});
  add(device.fp64_rate > 0, {"cl_amd_fp64"});
  add(device.fp16_rate > 0, {"cl_khr_fp16"});
  add(has.atomics && has.byte_stores, {"cl_amd_printf"});
  add(has.media_ops, {"cl_amd_media_ops"});
  add(has.media_ops2, {"cl_amd_media_ops2"});
  add(has.gds && device.gds.size_kib > 0, {"cl_ext_atomic_counters_32", "cl_clscope_gds"});
  add(has.global_sync, {"cl_clscope_global_sync"});
  add(has.peer_copies && !device.is_apu(),
      {"cl_amd_copy_buffer_p2p", "cl_amd_bus_addressable_memory"});
  return names;
}

}  // namespace

std::string_view name_of(Core core) {
  constexpr std::array kNames = {"terascale", "gcn", "rdna"};
  return kNames.at(static_cast<std::size_t>(core));
}

bool Device::is_estimate(std::string_view key) const {
  const auto found = provenance.find(key);
  return found != provenance.end() && (found->second.kind == Provenance::Kind::estimate ||
                                       found->second.kind == Provenance::Kind::fitted);
}

std::uint32_t Device::lanes_per_cu() const {
  if (core == Core::terascale) return simd.lanes * (vliw.vector_slots + vliw.transcendental_slots);
  return simd.lanes * simd.per_cu;
}

std::uint32_t Device::cus_per_group() const {
  return core == Core::rdna && !dispatch.cu_mode ? 2 : 1;
}

std::uint32_t Device::cl_compute_units() const {
  return core == Core::rdna ? compute_units / 2 : compute_units;
}

std::uint32_t Device::vector_registers_per_lane() const {
  const std::uint32_t dwords = registers.vector_kib_per_simd * 1024 / 4 / wave_size;
  if (core != Core::terascale) return dwords;
  // Each of the two waves that alternate on the SIMD has its own clause temporaries.
  return dwords / 4 - std::min(dwords / 4, 2 * vliw.clause_temporaries);
}

std::uint32_t Device::memory_channels() const { return memory.bus_bits / memory.channel_bits; }

std::uint64_t Device::memory_bytes() const {
  const double usable_mib = memory.size_mib * (memory.ecc ? 1 - memory.ecc_share : 1);
  return static_cast<std::uint64_t>(usable_mib) << 20;
}

double Device::fp32_gflops() const {
  return 2e-3 * compute_units * lanes_per_cu() * clock_mhz * fp32_issue;
}
double Device::fp64_gflops() const { return fp32_gflops() / fp32_issue * fp64_rate; }
double Device::fp16_gflops() const { return fp32_gflops() / fp32_issue * fp16_rate; }
double Device::bandwidth_gbs() const { return memory.bus_bits * memory.mtps / 8000; }

double Device::link_gbs() const {
  if (is_apu()) return link.snooped_gbs;
  // Line rate x coding.
  constexpr std::array kLaneGbs = {0.0, 0.25, 0.5, 0.984375, 1.96875, 3.9375, 7.5625};
  return kLaneGbs.at(link.pcie_gen) * link.pcie_lanes;
}

program::Target target_of(const Device& device) {
  program::Target target;
  target.is_vliw = device.core == Core::terascale;
  target.llvm_cpu = device.llvm_mcpu;
  target.wave_size = device.wave_size;
  target.cu_mode = device.dispatch.cu_mode;
  target.opencl_version = device.opencl_version == "1.0"   ? 100
                          : device.opencl_version == "1.1" ? 110
                          : device.opencl_version == "1.2" ? 120
                                                           : 200;
  target.extensions = extensions_of(device);
  target.has_images = device.features.images;
  target.has_fast_fma = target.is_vliw ? device.vliw.has_fused_fma : device.alu.fma_rate >= 1;
  target.has_byte_stores = device.features.byte_stores;
  target.local_in_video_memory = !device.lds.holds_local;
  target.max_group_size = device.dispatch.max_group_size;
  target.max_required_group_size = device.dispatch.max_required_group_size;
  target.max_local_bytes = device.lds.max_group_kib * 1024;
  target.has_direct_to_lds = device.features.direct_to_lds;
  target.gds_bytes = device.features.gds ? device.gds.size_kib * 1024 : 0;
  target.lds_banks = device.lds.banks;
  target.max_vector_registers =
      std::min(device.registers.max_vector_per_wave, device.vector_registers_per_lane());
  if (target.is_vliw) {
    target.vliw = device.vliw;
    target.vliw.registers_per_lane = device.vector_registers_per_lane();
  }
  return target;
}

}  // namespace clscope::arch
