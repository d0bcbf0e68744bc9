// Derives from a card what the compiler and the driver must know of it.
#include <algorithm>

#include "arch/device.h"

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

program::Target target_of(const Device& device) {
  program::Target target;
  target.is_vliw = device.rules().instruction_set.is_vliw;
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
