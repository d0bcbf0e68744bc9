#include "arch/validation.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "arch/catalogue.h"
#include "arch/occupancy.h"

namespace clscope::arch {
namespace {

class Checker {
 public:
  explicit Checker(const Device& device) : device_(device) {}

  template <class... Args>
  void require(bool holds, fmt::format_string<Args...> rule, Args&&... args) const {
    if (holds) return;
    throw DeviceError(fmt::format("{} is not a possible card: {}",
                                  device_.product.empty() ? "this" : device_.product,
                                  fmt::format(rule, std::forward<Args>(args)...)));
  }

  void cache(std::string_view name, const Cache& cache) const {
    const std::uint64_t lines = std::uint64_t{cache.size_kib} * 1024 / cache.line_bytes;
    require(cache.size_kib == 0 || lines >= std::uint64_t{cache.ways} * cache.slices,
            "{0}.size_kib = {1} holds {2} lines, too few for {0}.ways = {3} in each of {4} slices",
            name, cache.size_kib, lines, cache.ways, cache.slices);
  }

 private:
  const Device& device_;
};

void check_compute_units(const Device& device, const Checker& check) {
  const FamilyRules& family = device.rules();
  const FamilyRules::InstructionSet& isa = family.instruction_set;
  check.require(
      isa.llvm_processors.empty() || std::ranges::count(isa.llvm_processors, device.llvm_mcpu) != 0,
      "llvm_mcpu = {} is not a {} processor that LLVM knows", device.llvm_mcpu, family.key_value);
  check.require(isa.only_wave_size == 0 || device.wave_size == isa.only_wave_size,
                "wave_size must be {}, because {}'s instruction set has no other",
                isa.only_wave_size, family.title);
  check.require(device.compute_units % family.residency.cus_per_wgp == 0,
                "compute_units must be even, because {} pairs them into WGPs", family.title);
  check.require(device.simd.lanes <= device.wave_size, "simd.lanes must not exceed wave_size");
  check.require(device.fp64_rate == 0 || device.fp64_rate >= 1.0 / 1024,
                "fp64_rate must be 0 or at least 1/1024");
  check.require(device.fp16_rate == 0 || device.fp16_rate >= 1.0 / 1024,
                "fp16_rate must be 0 or at least 1/1024");
  if (isa.is_vliw) {
    check.require(device.vliw.vector_slots == 4 || device.vliw.transcendental_slots > 0,
                  "without a T-unit, vliw.vector_slots must be 4, which join up to do its work");
    check.require(device.vliw.vector_slots == 4 || device.fp64_rate == 0,
                  "fp64 joins four vector slots: set fp64_rate = 0 or vliw.vector_slots = 4");
  }
  const Dispatch& dispatch = device.dispatch;
  check.require(dispatch.max_group_size <= dispatch.max_required_group_size,
                "dispatch.max_group_size must not exceed dispatch.max_required_group_size");
  constexpr std::uint32_t kFewestRegisters = 8;
  const Occupancy least = occupancy_of(device, {kFewestRegisters, 0, 0, dispatch.max_group_size});
  check.require(
      least.groups > 0,
      "one group of dispatch.max_group_size = {} must fit on a compute unit, which its {} "
      "do not allow",
      dispatch.max_group_size, name_of(least.limited_by));
  check.require(device.registers.scalar_per_simd == 0 || device.registers.scalar_per_simd >= 128,
                "registers.scalar_per_simd must be 0 or at least 128, to hold one wave");
}

void check_memory(const Device& device, const Checker& check) {
  check.require(device.rules().memory.has_l0 || device.l1.size_kib > 0,
                "l1.size_kib must be at least 1, because it is this core's first cache");
  const std::uint32_t addressable_kib = device.rules().instruction_set.addressable_lds_kib;
  check.require(addressable_kib == 0 || device.lds.max_group_kib <= addressable_kib,
                "lds.max_group_kib must be at most {}, which is all that instructions can address",
                addressable_kib);
  check.require(device.lds.max_group_kib <= device.lds.size_kib * device.cus_per_group(),
                "lds.max_group_kib must fit in the LDS that a group can reach");
  check.cache("scalar_cache", device.scalar_cache);
  check.cache("l0", device.l0);
  check.cache("l1", device.l1);
  check.cache("l2", device.l2);
  check.cache("infinity_cache", device.infinity_cache);
  const Memory& memory = device.memory;
  check.require(memory.bus_bits % memory.channel_bits == 0,
                "memory.bus_bits = {} must be a multiple of memory.channel_bits = {}",
                memory.bus_bits, memory.channel_bits);
  check.require(memory.refresh_ns <= memory.refresh_interval_ns / 2,
                "memory.refresh_ns must be at most half of memory.refresh_interval_ns");
  check.require(std::popcount(device.load_store.cache_banks) <= 1,
                "load_store.cache_banks must be 0 or a power of two");
  check.require(device.is_apu() || (device.link.pcie_gen > 0 && device.link.pcie_lanes > 0),
                "a discrete card needs link.pcie_gen and link.pcie_lanes above 0");
}

}  // namespace

void check_possible(const Device& device) {
  const Checker check(device);
  for (const Key& key : keys()) {
    check.require(!key.applies_to(device.core) || device.provenance.contains(key.name),
                  "it has no {}. Give every key, or extend a card that does", key.name);
  }
  check.require(device.kind == "discrete" || device.is_apu(), "kind must be discrete or apu");
  const std::string& version = device.opencl_version;
  check.require(version == "1.0" || version == "1.1" || version == "1.2" || version == "2.0",
                "opencl_version must be 1.0, 1.1, 1.2 or 2.0");
  check_compute_units(device, check);
  check_memory(device, check);
}

void note_change(Device& device, const Key& key) {
  if (device.rules().instruction_set.is_vliw) return;  // Our own packer follows every key.
  std::string_view what;
  if (key.name == "fp32_issue") {
    what = "pairs operations for dual issue";
  } else if (key.name == "fp16_rate") {
    what = "picks and packs fp16 instructions";
  } else if (key.name.starts_with("alu.") || key.name == "fp64_rate") {
    what = "picks and orders instructions";
  } else if (key.name.starts_with("simd.") || key.name == "lds.size_kib" ||
             (key.name.starts_with("registers.") && key.name != "registers.max_vector_per_wave")) {
    what = "trades registers against occupancy";
  } else {
    return;
  }
  device.held_fixed.push_back(
      fmt::format("{} changes occupancy and timing only: LLVM still {} as for the real {}.",
                  key.name, what, device.llvm_mcpu));
}

}  // namespace clscope::arch
