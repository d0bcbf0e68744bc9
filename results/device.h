// The record of a card.
#pragma once

#include "results/record.h"

namespace clscope::results {

// clang-format off
CLSCOPE_RECORD(DeviceSheet,
  (double, link_gbs, "The peak of the link to the host, each way."),
  (double, simulated_opencl_version, "The version of OpenCL that clscope offers on this card."),
  (Strings, extensions, "Its OpenCL extensions."),
  (Strings, settings, "The `--set` options that were applied."),
  (Strings, held_fixed, "A sentence on each change that the compiler could not follow."),
  (Named<Scalar>, keys, "Every [key](keys.md) of its device file."),
  (Strings, estimates, "The keys whose values are estimated or fitted."))

CLSCOPE_RECORD(Device,
  (std::string, product, "The name that it was sold under."),
  (std::string, chip, "Such as Cypress."),
  (std::string, family, "Such as Evergreen."),
  (std::string, architecture, "Such as TeraScale 2."),
  (std::string, cl_device_name, "What AMD's driver calls it."),
  (std::string, llvm_mcpu, "What LLVM calls it."),
  (std::string, kind, "`discrete` or `apu`."),
  (std::uint32_t, chips, "On the board. The other figures are for one chip."),
  (std::uint32_t, compute_units, "Physical CUs, on RDNA too."),
  (std::uint32_t, lanes_per_cu, "Single-precision ALUs in a CU."),
  (std::uint32_t, wave_size, "Work-items in a wave."),
  (std::uint32_t, base_mhz, "The base clock."),
  (std::uint32_t, boost_mhz, "The boost clock, at which the simulator runs unless there is the next."),
  (std::optional<std::uint32_t>, sustained_mhz, "At which it runs a card that cannot hold that."),
  (std::uint32_t, fp32_issue, "2 where a lane can start two single-precision operations at once."),
  (double, fp32_gflops, "The peak in single precision."),
  (double, fp64_rate, "Double-precision operations for each lane and clock."),
  (double, fp64_gflops, "The peak in double precision."),
  (double, fp16_rate, "Half-precision operations for each lane and clock."),
  (std::string, memory_type, "Such as GDDR5."),
  (std::uint32_t, memory_mib, "The size of video memory."),
  (std::uint32_t, bus_bits, "The width of its bus."),
  (double, memory_mtps, "Millions of transfers a second on each pin."),
  (double, bandwidth_gbs, "The bus's peak, before ECC."),
  (std::uint32_t, l2_kib, "The size of L2."),
  (std::uint32_t, infinity_cache_mib, "The size of the Infinity Cache."),
  (bool, ecc, "Whether its memory can correct errors."),
  (std::uint32_t, pcie_gen, "The generation of its PCIe link."),
  (std::uint32_t, pcie_lanes, "The width of that link."),
  (std::string, opencl_version, "The highest that AMD's drivers offered."),
  (std::string, notes, "Remarks from its device file."),
  (Inline<DeviceSheet>, sheet, "Everywhere but in a list of cards."),
  (std::optional<std::uint32_t>, number, "In a run, its place among the platform's devices."))
// clang-format on

}  // namespace clscope::results
