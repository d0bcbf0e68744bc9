// Everything about one card. Each field is a key of the device file, under the same dotted name
// (`lds.banks`); arch/keys.cpp gives its meaning, unit and range. Figures are per chip.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "arch/families/family_rules.h"
#include "program/build.h"

namespace clscope::arch {

struct Simd {
  std::uint32_t per_cu = 0;
  std::uint32_t lanes = 0;  // On TeraScale, stream cores.
  std::uint32_t max_waves = 0;
};

struct Registers {
  std::uint32_t vector_kib_per_simd = 0;
  std::uint32_t vector_granule = 1;
  std::uint32_t max_vector_per_wave = 0;
  std::uint32_t scalar_per_simd = 0;  // 0: they never limit occupancy.
  std::uint32_t scalar_granule = 1;
};

struct Dispatch {
  std::uint32_t max_group_size = 256;  // CL_DEVICE_MAX_WORK_GROUP_SIZE.
  std::uint32_t max_required_group_size = 256;
  std::uint32_t max_groups_per_cu = 0;
  std::uint32_t max_waves_per_chip = 0;  // 0: no limit.
  bool cu_mode = false;
  double waves_per_clock = 0;
  double groups_per_clock = 0;
  std::uint32_t wave_start_clocks = 0;
  std::uint32_t launch_ns = 0;         // The fixed cost between a kernel's START and END.
  std::uint32_t queued_launch_ns = 0;  // What is left of that straight after another launch.
  std::uint32_t round_trip_ns = 0;     // The driver's cost, between QUEUED and START.
  bool concurrent_kernels = false;
  std::uint32_t compute_queues = 1;
};

// Rates are fractions of the single-issue fp32 rate.
struct Alu {
  double fma_rate = 1;
  double int_multiply_rate = 0;
  double convert_rate = 1;
  double transcendental_rate = 0;
  std::uint32_t latency_clocks = 0;
  std::uint32_t scalar_latency_clocks = 0;
  std::uint32_t branch_clocks = 0;
  std::uint32_t barrier_clocks = 0;
  std::uint32_t clause_switch_clocks = 0;
};

struct Lds {
  std::uint32_t size_kib = 0;       // Per CU.
  std::uint32_t max_group_kib = 0;  // CL_DEVICE_LOCAL_MEM_SIZE.
  std::uint32_t granule_bytes = 0;
  std::uint32_t banks = 0;
  std::uint32_t lanes_per_clock = 64;
  std::uint32_t latency_clocks = 0;
  bool holds_local = true;  // When false, __local is in video memory: CL_GLOBAL.
};

struct Gds {
  std::uint32_t size_kib = 0;
};

// A cache of size 0 is absent.
struct Cache {
  std::uint32_t size_kib = 0;
  std::uint32_t line_bytes = 64;
  std::uint32_t ways = 16;
  std::uint32_t latency_clocks = 0;   // What this level adds to a read.
  std::uint32_t bytes_per_clock = 0;  // Of one cache; in L2 and the Infinity Cache, of one slice.
  std::uint32_t shared_by_cus = 1;    // For the caches before L2.
  std::uint32_t slices = 1;           // For L2 and the Infinity Cache.
};

struct InstructionCache {
  std::uint32_t size_kib = 0;  // 0: fetching instructions costs nothing.
  std::uint32_t shared_by_cus = 1;
  std::uint32_t lines_in_flight = 1;
};

struct LoadStore {
  std::uint32_t lanes_per_clock = 0;
  std::uint32_t coalesced_lanes_per_clock = 0;
  std::uint32_t store_lanes_per_clock = 0;
  std::uint32_t store_bus_lanes = 0;
  std::uint32_t filtered_bytes_per_clock = 0;
  std::uint32_t cache_banks = 0;
  std::uint32_t lookups_per_pass = 1;
  std::uint32_t pass_clocks = 1;
  std::uint32_t misses_in_flight = 0;
  std::uint32_t atomic_clocks = 0;
  std::uint32_t coalescing_lanes = 0;
  double fast_path_clocks = 0;
  double complete_path_clocks = 0;
};

struct Memory {
  std::string type;
  std::uint32_t size_mib = 0;
  std::uint32_t bus_bits = 0;
  double mtps = 0;
  std::uint32_t channel_bits = 0;
  std::uint32_t interleave_bytes = 256;
  bool hashed_channels = false;
  bool hashed_banks = false;
  std::uint32_t banks = 0;
  std::uint32_t bank_groups = 1;
  std::uint32_t bank_interleave_bytes = 256;
  std::uint32_t row_bytes = 0;
  std::uint32_t burst_bytes = 0;
  std::uint32_t queue_bytes = 0;
  double efficiency = 1;
  double latency_ns = 0;
  double row_cycle_ns = 0;
  double activation_ns = 0;
  double turnaround_ns = 0;
  double refresh_interval_ns = 0;
  double refresh_ns = 0;
  bool refreshes_by_bank = false;
  std::uint32_t translation_reach_kib = 0;
  double translation_miss_ns = 0;
  bool ecc_capable = false;
  bool ecc = false;
  double ecc_share = 0;
};

// The way to host memory: PCIe on a card, the bus that snoops the CPU's caches on an APU.
struct Link {
  std::uint32_t pcie_gen = 0;
  std::uint32_t pcie_lanes = 0;
  double snooped_gbs = 0;
  double dma_efficiency = 1;
  double kernel_read_efficiency = 1;
  double kernel_write_efficiency = 1;
  double latency_ns = 0;
  double pinning_gbs = 0;
  std::uint32_t dma_engines = 1;
  std::uint32_t dma_start_ns = 0;
};

struct Features {
  bool images = true;
  bool atomics = true;
  bool int64_atomics = true;
  bool byte_stores = true;
  bool media_ops = true;
  bool media_ops2 = true;
  bool gds = false;
  bool global_sync = false;
  bool direct_to_lds = false;
  bool system_svm = false;
  bool peer_copies = false;
};

// Where one key's value came from.
struct Provenance {
  enum class Kind : std::uint8_t { sourced, estimate, fitted, user };
  Kind kind = Kind::sourced;
  std::string text;  // The sources, or the user's file or option.
};

struct Device {
  std::string product;
  std::string chip;
  std::string family;        // "Evergreen"
  std::string architecture;  // "TeraScale 2"
  std::string cl_device_name;
  std::string llvm_mcpu;
  std::string kind;            // "discrete" or "apu"
  std::string opencl_version;  // The highest of AMD's own drivers: "2.0".
  std::string notes;
  std::string validation;  // What measurements of this generation the timing was compared with.
  Core core = Core::gcn;
  std::uint32_t gfxip_major = 0;
  std::uint32_t gfxip_minor = 0;
  std::uint32_t chips = 1;
  std::uint32_t compute_units = 0;  // Physical CUs, on RDNA too.
  std::uint32_t wave_size = 0;
  std::uint32_t base_mhz = 0;
  std::uint32_t clock_mhz = 0;      // The boost clock of the data sheet.
  std::uint32_t sustained_mhz = 0;  // 0 when the card holds that.
  std::uint32_t fp32_issue = 1;
  double fp64_rate = 0;
  double fp16_rate = 0;

  Simd simd;
  program::VliwRules vliw;
  Registers registers;
  Dispatch dispatch;
  Alu alu;
  Lds lds;
  Gds gds;
  LoadStore load_store;
  InstructionCache instruction_cache;
  Cache scalar_cache;  // On TeraScale, the constant cache.
  Cache l0;            // RDNA.
  Cache l1;
  Cache l2;
  Cache infinity_cache;
  Memory memory;
  Link link;
  Features features;

  std::map<std::string, Provenance, std::less<>> provenance;  // By key.
  std::vector<std::string> settings;    // The --set options applied, as "KEY=VALUE".
  std::vector<std::string> held_fixed;  // A sentence for each changed key that LLVM ignores.

  const FamilyRules& rules() const { return rules_of(core); }
  std::uint32_t running_mhz() const { return sustained_mhz != 0 ? sustained_mhz : clock_mhz; }
  bool is_apu() const { return kind == "apu"; }
  bool is_estimate(std::string_view key) const;  // Estimated or fitted.
  std::uint32_t lanes_per_cu() const;
  std::uint32_t scalar_alus_per_cu() const;
  // The compute units that one group spreads over: the two of a WGP, or one.
  std::uint32_t cus_per_group() const {
    return dispatch.cu_mode ? 1 : rules().residency.cus_per_wgp;
  }
  // How many such sets of compute units the chip has.
  std::uint32_t group_processors() const { return compute_units / cus_per_group(); }
  std::uint32_t vector_registers_per_lane() const;  // That the waves of one SIMD share.
  // The cache that a compute unit's vector loads look in first.
  const Cache& first_cache() const { return l0.size_kib > 0 ? l0 : l1; }
  std::uint32_t memory_channels() const;
  std::uint64_t memory_bytes() const;  // What is left after ECC.
  double fp32_gflops() const;
  double fp64_gflops() const;
  double bandwidth_gbs() const;  // The bus's peak, before ECC.
  double link_gbs() const;       // Of the link to the host, in each direction.
};

// What the compiler must know. Its `extensions` and `opencl_version` are also what the driver
// reports for the device.
program::Target target_of(const Device& device);

}  // namespace clscope::arch
