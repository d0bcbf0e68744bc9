#include "sim/analysis/device_record.h"

#include "arch/keys.h"
#include "sim/analysis/rounding.h"

namespace clscope::sim::analysis {
namespace {

results::Scalar scalar_of(const arch::KeyValue& value) {
  return std::visit(
      []<class T>(const T& held) -> results::Scalar {
        return std::conditional_t<std::is_same_v<T, std::uint32_t>, double, T>(held);
      },
      value);
}

results::DeviceSheet sheet_of(const arch::Device& device) {
  const program::Target target = arch::target_of(device);
  results::DeviceSheet sheet{.link_gbs = rounded(device.link_gbs(), 2),
                             .simulated_opencl_version = target.opencl_version / 100.0,
                             .extensions = target.extensions,
                             .settings = device.settings,
                             .held_fixed = device.held_fixed};
  for (const arch::Key& key : arch::keys()) {
    if (!key.applies_to(device.core)) continue;
    sheet.keys.emplace_back(key.name, scalar_of(key.value(device)));
    if (device.is_estimate(key.name)) sheet.estimates.emplace_back(key.name);
  }
  // Some families have no key for these, but a sheet and a memory map need them on all.
  for (const char* name : {"simd.per_cu", "lds.holds_local"}) {
    const arch::Key& key = *arch::find_key(name);
    if (!key.applies_to(device.core)) sheet.keys.emplace_back(name, scalar_of(key.value(device)));
  }
  return sheet;
}

}  // namespace

results::Device device_record(const arch::Device& device, bool with_sheet) {
  results::Device record{.product = device.product,
                         .chip = device.chip,
                         .family = device.family,
                         .architecture = device.architecture,
                         .cl_device_name = device.cl_device_name,
                         .llvm_mcpu = device.llvm_mcpu,
                         .kind = device.kind,
                         .chips = device.chips,
                         .compute_units = device.compute_units,
                         .lanes_per_cu = device.lanes_per_cu(),
                         .wave_size = device.wave_size,
                         .base_mhz = device.base_mhz,
                         .boost_mhz = device.clock_mhz,
                         .sustained_mhz = device.sustained_mhz != 0
                                              ? std::optional(device.sustained_mhz)
                                              : std::nullopt,
                         .fp32_issue = device.fp32_issue,
                         .fp32_gflops = rounded(device.fp32_gflops(), 1),
                         .fp64_rate = device.fp64_rate,
                         .fp64_gflops = rounded(device.fp64_gflops(), 1),
                         .fp16_rate = device.fp16_rate,
                         .memory_type = device.memory.type,
                         .memory_mib = device.memory.size_mib,
                         .bus_bits = device.memory.bus_bits,
                         .memory_mtps = device.memory.mtps,
                         .bandwidth_gbs = rounded(device.bandwidth_gbs(), 1),
                         .l2_kib = device.l2.size_kib,
                         .infinity_cache_mib = device.infinity_cache.size_kib / 1024,
                         .ecc = device.memory.ecc_capable,
                         .pcie_gen = device.link.pcie_gen,
                         .pcie_lanes = device.link.pcie_lanes,
                         .opencl_version = device.opencl_version,
                         .notes = device.notes};
  if (with_sheet) record.sheet = sheet_of(device);
  return record;
}

}  // namespace clscope::sim::analysis
