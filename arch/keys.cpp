#include "arch/keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

namespace clscope::arch {
namespace {

constexpr unsigned kT = Key::bit_of(Core::terascale);
constexpr unsigned kG = Key::bit_of(Core::gcn);
constexpr unsigned kR = Key::bit_of(Core::rdna);
constexpr unsigned kAll = kT | kG | kR;

// A row of the table is a NUMBER in a range, a POWER of two in a range, a CHOICE (a switch or a
// word), or a LABEL, which only describes the card. `path` is both its name and its field.
#define FIELD(path) #path, [](Device& device) -> KeyField { return &device.path; }
#define NUMBER(path, cores, low, high, unit, meaning) \
  Key { FIELD(path), unit, meaning, cores, low, high }
#define POWER(path, cores, low, high, unit, meaning) \
  Key { FIELD(path), unit, meaning, cores, low, high, true }
#define CHOICE(path, cores, meaning) \
  Key { FIELD(path), "", meaning, cores }
#define LABEL(path, high, unit, meaning) \
  Key { FIELD(path), unit, meaning, kAll, 0, high, false, true }
// NOLINTBEGIN(bugprone-macro-parentheses): `path` is the start of a dotted name.
#define CACHE(path, cores, low, high, what)                        \
  NUMBER(path.size_kib, cores, low, high, "KiB", "size of " what), \
      POWER(path.line_bytes, cores, 16, 256, "bytes", "its line"), \
      NUMBER(path.ways, cores, 1, 256, "", "its associativity"),   \
      NUMBER(path.latency_clocks, cores, 0, 1e5, "clocks", "the latency that it adds")
#define NEAR_CACHE(path, cores, low, what)                                                     \
  CACHE(path, cores, low, 16384, what), NUMBER(path.bytes_per_clock, cores, 1, 65536, "bytes", \
                                               "what one such cache delivers in a clock")
#define FAR_CACHE(path, cores, low, what)                    \
  CACHE(path, cores, low, 1 << 20, what),                    \
      NUMBER(path.bytes_per_clock, cores, 1, 65536, "bytes", \
             "what one slice delivers in a clock"),          \
      NUMBER(path.slices, cores, 1, 256, "", "its slices, over which addresses are interleaved")
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
constexpr std::array kKeys = {
  LABEL(product, 0, "", "the name under which the card was sold"),
  LABEL(chip, 0, "", "the chip's codename"),
  LABEL(family, 0, "", "the chip's family"),
  LABEL(architecture, 0, "", "the architecture and its generation"),
  LABEL(cl_device_name, 0, "", "the name that AMD's driver reports"),
  LABEL(opencl_version, 0, "", "the highest version that AMD's drivers offer: 1.0, 1.1, 1.2 or 2.0"),
  LABEL(notes, 0, "", "remarks on the product"),
  LABEL(validation, 0, "", "the measurements that this generation's timing was compared with"),
  LABEL(gfxip_major, 99, "", "the graphics IP's major version"),
  LABEL(gfxip_minor, 99, "", "its minor version"),
  LABEL(base_mhz, 1e5, "MHz", "the base clock"),
  CHOICE(core, kAll, "how a compute unit issues: terascale, gcn or rdna; fixed by the card that a file extends"),
  CHOICE(llvm_mcpu, kAll, "the processor that LLVM compiles for; a label on TeraScale"),
  CHOICE(kind, kAll, "discrete, or apu when the GPU shares the host's memory"),
  NUMBER(chips, kAll, 1, 4, "", "chips on the board, each of them one OpenCL device"),
  NUMBER(compute_units, kAll, 1, 1024, "", "physical compute units on one chip"),
  POWER(wave_size, kAll, 32, 64, "lanes", "work-items in a wave"),
  NUMBER(clock_mhz, kAll, 1, 1e5, "MHz", "the engine clock; setting it also sets `sustained_mhz` to 0"),
  NUMBER(sustained_mhz, kAll, 0, 1e5, "MHz", "the clock at which kernels run, where the card does not hold `clock_mhz`; otherwise 0"),
  NUMBER(fp32_issue, kR, 1, 2, "", "2 where a SIMD can issue two fp32 operations in a clock"),
  NUMBER(fp64_rate, kAll, 0, 1, "of fp32", "the rate of fp64 multiply-adds; 0 removes fp64"),
  NUMBER(fp16_rate, kG | kR, 0, 4, "of fp32", "the rate of fp16 multiply-adds, in packed pairs above 1; 0 removes fp16"),

  NUMBER(simd.per_cu, kG | kR, 1, 8, "", "SIMDs in a compute unit"),
  POWER(simd.lanes, kAll, 4, 64, "lanes", "lanes of a SIMD; on TeraScale, its stream cores"),
  NUMBER(simd.max_waves, kAll, 1, 128, "waves", "wave slots of a SIMD"),

  NUMBER(vliw.vector_slots, kT, 1, 4, "slots", "how many of the slots x, y, z and w a bundle has"),
  NUMBER(vliw.transcendental_slots, kT, 0, 4, "slots", "T-units; with none, the vector slots join up to do their work"),
  CHOICE(vliw.vector_slots_multiply, kT, "one vector slot can multiply 32-bit integers"),
  CHOICE(vliw.vector_slots_convert, kT, "one vector slot can convert integers to float, and float to uint"),
  CHOICE(vliw.vector_slots_truncate, kT, "one vector slot can convert float to int"),
  CHOICE(vliw.has_unsigned_mul24, kT, "the vector slots have unsigned 24-bit multiplies"),
  CHOICE(vliw.has_signed_mul24, kT, "the vector slots have signed 24-bit multiplies"),
  CHOICE(vliw.has_bit_operations, kT, "the vector slots have bit fields, counts and alignment, carries and half conversion"),
  CHOICE(vliw.has_fused_fma, kT, "the vector slots have a fused fp32 multiply-add"),
  CHOICE(vliw.has_forwarding, kT, "a bundle can read the previous one's results as PV and PS"),
  NUMBER(vliw.register_read_cycles, kT, 3, 8, "", "different registers that a bundle can read in each channel"),
  NUMBER(vliw.constant_ports, kT, 2, 16, "", "halves of 128-bit constants that a bundle can read"),
  NUMBER(vliw.literals, kT, 4, 16, "dwords", "literals in a bundle"),
  NUMBER(vliw.clause_temporaries, kT, 0, 16, "registers", "registers that last for one ALU clause and do not count towards occupancy"),
  NUMBER(vliw.alu_clause_slots, kT, 16, 4096, "slots", "the most operations and literal pairs in an ALU clause"),
  NUMBER(vliw.fetch_clause_size, kT, 1, 64, "", "the most fetches in a clause"),
  NUMBER(vliw.constant_windows, kT, 2, 16, "", "windows of 32 constants that an ALU clause can lock"),
  NUMBER(vliw.max_indexed_array_bytes, kT, 0, 2048, "bytes", "the largest private array that stays in indexed registers"),
  CHOICE(vliw.has_complete_path, kT, "an atomic or a store under 32 bits moves the kernel's global accesses to the CompletePath"),
  CHOICE(vliw.caches_all_reads, kT, "every global read goes through L1 and L2"),
  CHOICE(vliw.caches_read_only_buffers, kT, "reads of buffers that are `const restrict`, or that the kernel never writes, go through L1 and L2"),

  NUMBER(registers.vector_kib_per_simd, kAll, 8, 4096, "KiB", "the vector register file of a SIMD"),
  NUMBER(registers.vector_granule, kAll, 1, 64, "registers", "a wave's registers are rounded up to this; on RDNA, in wave32"),
  NUMBER(registers.max_vector_per_wave, kAll, 16, 256, "registers", "vector registers that one wave can name"),
  NUMBER(registers.scalar_per_simd, kG | kR, 0, 65536, "registers", "the scalar register file of a SIMD; 0 when it never limits occupancy"),
  NUMBER(registers.scalar_granule, kG | kR, 1, 128, "registers", "a wave's scalar registers are rounded up to this"),

  NUMBER(dispatch.max_group_size, kAll, 1, 1024, "work-items", "the largest group, which the compiler plans for"),
  NUMBER(dispatch.max_required_group_size, kAll, 1, 1024, "work-items", "the largest group that reqd_work_group_size may ask for"),
  NUMBER(dispatch.max_groups_per_cu, kAll, 1, 256, "groups", "groups on a compute unit; from GCN on, one-wave groups are exempt"),
  NUMBER(dispatch.max_waves_per_chip, kAll, 0, 1e6, "waves", "waves on the whole chip; 0 for no limit"),
  CHOICE(dispatch.cu_mode, kR, "a group stays on one compute unit of its WGP"),
  NUMBER(dispatch.waves_per_clock, kAll, 0.001, 64, "waves", "how fast the dispatcher starts waves"),
  NUMBER(dispatch.groups_per_clock, kAll, 0.001, 64, "groups", "how fast it starts groups"),
  NUMBER(dispatch.wave_start_clocks, kAll, 0, 1e5, "clocks", "from a group's dispatch to its first instruction"),
  NUMBER(dispatch.launch_ns, kAll, 0, 1e7, "ns", "the fixed cost between a kernel's own start and end"),
  NUMBER(dispatch.queued_launch_ns, kAll, 0, 1e7, "ns", "the most that is left of it when the launch was waiting for the one before it"),
  NUMBER(dispatch.round_trip_ns, kAll, 0, 1e8, "ns", "the driver's cost, from enqueueing to starting"),
  CHOICE(dispatch.concurrent_kernels, kAll, "kernels of different queues run side by side"),
  NUMBER(dispatch.compute_queues, kAll, 1, 256, "", "hardware queues that the driver uses; OpenCL's queue n takes number n modulo this"),

  NUMBER(alu.fma_rate, kG | kR, 0.001, 1, "of fp32", "the rate of fused fp32 multiply-adds"),
  NUMBER(alu.int_multiply_rate, kG | kR, 0.001, 1, "of fp32", "the rate of 32-bit integer multiplies"),
  NUMBER(alu.convert_rate, kG | kR, 0.001, 1, "of fp32", "the rate of conversions between integers and fp32"),
  NUMBER(alu.transcendental_rate, kG | kR, 0.001, 1, "of fp32", "the rate of exp2, log2, rcp, rsqrt, sqrt, sin and cos"),
  NUMBER(alu.latency_clocks, kAll, 1, 1000, "clocks", "from a simple vector operation to one that uses its result"),
  NUMBER(alu.scalar_latency_clocks, kG | kR, 1, 1000, "clocks", "the same for a scalar operation"),
  NUMBER(alu.branch_clocks, kG | kR, 1, 1000, "clocks", "what a taken branch costs its wave"),
  NUMBER(alu.barrier_clocks, kAll, 0, 1e4, "clocks", "from the last wave's arrival at a barrier to the release"),
  NUMBER(alu.clause_switch_clocks, kT, 0, 1e4, "clocks", "between two clauses of one wave"),

  NUMBER(lds.size_kib, kAll, 1, 1024, "KiB", "LDS of one compute unit"),
  NUMBER(lds.max_group_kib, kAll, 1, 1024, "KiB", "local memory that one group may use"),
  POWER(lds.granule_bytes, kAll, 4, 65536, "bytes", "a group's LDS is rounded up to this"),
  POWER(lds.banks, kAll, 1, 128, "", "banks of 4 bytes, each serving one dword in a clock"),
  NUMBER(lds.lanes_per_clock, kG | kR, 1, 64, "lanes", "addresses that the LDS takes in a clock"),
  NUMBER(lds.latency_clocks, kAll, 0, 1e4, "clocks", "what an LDS access takes beyond its turn at the banks"),
  CHOICE(lds.holds_local, kT, "`__local` is in LDS; otherwise it is in video memory"),
  NUMBER(gds.size_kib, kAll, 0, 1024, "KiB", "the global data share; 0 when absent"),

  NUMBER(load_store.lanes_per_clock, kAll, 1, 64, "lanes", "addresses of a load that a compute unit takes in a clock"),
  NUMBER(load_store.coalesced_lanes_per_clock, kAll, 1, 64, "lanes", "the same when lanes read consecutive or equal elements of up to 32 bits"),
  NUMBER(load_store.store_lanes_per_clock, kAll, 1, 64, "lanes", "addresses of a store that it takes in a clock"),
  NUMBER(load_store.store_bus_lanes, kAll, 0, 65536, "lanes", "lanes of stores that all compute units together can send in a clock; 0 for no limit"),
  NUMBER(load_store.cache_banks, kAll, 0, 128, "", "banks of 4 bytes in the first cache, a power of two; 0 when its reads never conflict"),
  NUMBER(load_store.lookups_per_pass, kAll, 1, 64, "requests", "lines that the first cache looks up in one pass"),
  NUMBER(load_store.pass_clocks, kAll, 1, 64, "clocks", "what one pass through its tags or banks takes"),
  NUMBER(load_store.filtered_bytes_per_clock, kAll, 1, 1024, "bytes", "filtered texels that the texture unit gives in a clock"),
  NUMBER(load_store.misses_in_flight, kAll, 1, 4096, "requests", "reads of one compute unit that can be beyond its first cache at once"),
  NUMBER(load_store.atomic_clocks, kAll, 1, 1e4, "clocks", "between two global atomics on one address"),
  POWER(load_store.coalescing_lanes, kAll, 1, 64, "lanes", "neighbouring lanes whose stores and uncached reads can merge into one request"),
  NUMBER(load_store.fast_path_clocks, kT, 0, 1000, "clocks", "what one request on the FastPath costs its channel"),
  NUMBER(load_store.complete_path_clocks, kT, 0, 1000, "clocks", "what one dword on the CompletePath costs its channel"),

  NUMBER(instruction_cache.size_kib, kG | kR, 0, 16384, "KiB", "size of the instruction cache; with 0, fetching instructions costs nothing"),
  NUMBER(instruction_cache.shared_by_cus, kG | kR, 1, 1024, "", "compute units that share one"),
  NUMBER(instruction_cache.lines_in_flight, kG | kR, 1, 64, "", "lines of 64 bytes that a wave's miss fetches at once"),
  NEAR_CACHE(scalar_cache, kAll, 1, "the scalar cache; on TeraScale, of the constant cache"),
  NUMBER(scalar_cache.shared_by_cus, kAll, 1, 1024, "", "compute units that share one"),
  NEAR_CACHE(l0, kR, 1, "a compute unit's L0 cache"),
  NEAR_CACHE(l1, kAll, 0, "one L1 cache; on RDNA, 0 when absent"),
  NUMBER(l1.shared_by_cus, kR, 1, 1024, "", "compute units that share one"),
  FAR_CACHE(l2, kAll, 1, "the L2 cache"),
  FAR_CACHE(infinity_cache, kAll, 0, "the Infinity Cache; 0 when absent"),

  CHOICE(memory.type, kAll, "the kind of DRAM, which supplies the memory keys that nothing else sets"),
  NUMBER(memory.size_mib, kAll, 16, 1 << 20, "MiB", "video memory of one chip"),
  NUMBER(memory.bus_bits, kAll, 16, 32768, "bits", "the memory bus"),
  NUMBER(memory.mtps, kAll, 1, 1e6, "MT/s", "transfers on each wire of the bus"),
  POWER(memory.channel_bits, kAll, 8, 1024, "bits", "the part of the bus that makes one channel"),
  POWER(memory.interleave_bytes, kAll, 256, 65536, "bytes", "consecutive addresses that stay in one channel"),
  CHOICE(memory.hashed_channels, kAll, "high address bits also pick the channel and bank, which spreads power-of-two strides"),
  CHOICE(memory.hashed_banks, kAll, "the row also picks the bank, even where channels are not hashed"),
  POWER(memory.banks, kAll, 1, 256, "", "banks of a channel"),
  POWER(memory.bank_groups, kAll, 1, 16, "", "groups of those banks; where there are several, each moves bursts at half the bus's rate"),
  POWER(memory.bank_interleave_bytes, kAll, 256, 65536, "bytes", "consecutive bytes of a channel that stay in one bank, up to a row"),
  POWER(memory.row_bytes, kAll, 256, 65536, "bytes", "a bank's row"),
  POWER(memory.burst_bytes, kAll, 16, 256, "bytes", "the least that one access moves"),
  NUMBER(memory.queue_bytes, kAll, 256, 1 << 20, "bytes", "the requests among which a channel's controller can choose"),
  NUMBER(memory.efficiency, kAll, 0.01, 1, "of peak", "what is left of the bus after losses that the other keys do not describe"),
  NUMBER(memory.latency_ns, kAll, 0, 1e5, "ns", "what video memory adds to a miss in the last cache"),
  NUMBER(memory.row_cycle_ns, kAll, 0, 1e4, "ns", "between two openings of rows in one bank"),
  NUMBER(memory.activation_ns, kAll, 0, 1e4, "ns", "between two openings of rows in one channel"),
  NUMBER(memory.turnaround_ns, kAll, 0, 1e4, "ns", "what a channel loses for each 4 KiB that it writes between reads"),
  NUMBER(memory.refresh_interval_ns, kAll, 100, 1e9, "ns", "between two refreshes of a bank"),
  NUMBER(memory.refresh_ns, kAll, 0, 1e4, "ns", "what a refresh takes; at most half of the interval"),
  CHOICE(memory.refreshes_by_bank, kAll, "banks are refreshed in turn, while the others go on working"),
  NUMBER(memory.translation_reach_kib, kAll, 64, 1 << 20, "KiB", "memory whose address translations are cached"),
  NUMBER(memory.translation_miss_ns, kAll, 0, 1e5, "ns", "what a read of video memory outside that reach adds"),
  LABEL(memory.ecc_capable, 0, "", "the real board offers ECC"),
  CHOICE(memory.ecc, kAll, "ECC is on"),
  NUMBER(memory.ecc_share, kAll, 0, 0.5, "of memory", "the capacity and bandwidth that ECC takes"),

  NUMBER(link.pcie_gen, kAll, 0, 6, "", "the PCIe generation; 0 on an APU"),
  NUMBER(link.pcie_lanes, kAll, 0, 32, "lanes", "PCIe lanes; 0 on an APU"),
  NUMBER(link.snooped_gbs, kAll, 0.01, 1e4, "GB/s", "on an APU, the bus to cacheable host memory"),
  NUMBER(link.dma_efficiency, kAll, 0.01, 1, "of peak", "what DMA of pinned memory gets of the link"),
  NUMBER(link.kernel_read_efficiency, kAll, 0.01, 1, "of peak", "what a kernel's reads of host memory get of it"),
  NUMBER(link.kernel_write_efficiency, kAll, 0.01, 1, "of peak", "what its writes get"),
  NUMBER(link.latency_ns, kAll, 0, 1e6, "ns", "what the link adds to a kernel's access"),
  NUMBER(link.pinning_gbs, kAll, 0.01, 1e4, "GB/s", "how fast the host pins or stages pageable memory"),
  NUMBER(link.dma_engines, kAll, 1, 16, "", "DMA engines"),
  NUMBER(link.dma_start_ns, kAll, 0, 1e7, "ns", "the fixed cost of a transfer"),

  CHOICE(features.images, kAll, "images and samplers"),
  CHOICE(features.atomics, kAll, "32-bit atomics"),
  CHOICE(features.int64_atomics, kAll, "64-bit atomics"),
  CHOICE(features.byte_stores, kAll, "stores of fewer than 32 bits"),
  CHOICE(features.media_ops, kAll, "cl_amd_media_ops"),
  CHOICE(features.media_ops2, kAll, "cl_amd_media_ops2"),
  CHOICE(features.gds, kAll, "kernels can keep counters and variables in GDS, if there is one"),
  CHOICE(features.global_sync, kAll, "global wave sync, a barrier over a whole launch"),
  CHOICE(features.direct_to_lds, kG | kR, "a load can go from memory to LDS, past the registers"),
  CHOICE(features.peer_copies, kAll, "a discrete card can write another's memory over PCIe"),
  CHOICE(features.system_svm, kAll, "kernels can reach all of the process's memory; it needs OpenCL 2.0"),
};
// clang-format on

std::string cores_text(const Key& key) {
  if (key.cores == kAll) return "all";
  std::string text;
  for (const Core core : kCores) {
    if (key.applies_to(core))
      text += (text.empty() ? "" : ", ") + std::string(rules_of(core).title);
  }
  return text;
}

}  // namespace

std::span<const Key> keys() { return kKeys; }

const Key* find_key(std::string_view name) {
  const auto* found = std::ranges::find(kKeys, name, &Key::name);
  return found == kKeys.end() ? nullptr : found;
}

KeyValue Key::value(const Device& device) const {
  return std::visit(
      []<class T>(T* member) -> KeyValue {
        if constexpr (std::is_same_v<T, Core>) {
          return std::string(name_of(*member));
        } else {
          return *member;
        }
      },
      field(const_cast<Device&>(device)));
}

std::string Key::text(const Device& device) const {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value(device));
}

std::string key_reference() {
  std::string text = "| Key | Unit | Values | Cores | Meaning |\n|---|---|---|---|---|\n";
  const Device blank;
  for (const Key& key : kKeys) {
    const KeyValue sample = key.value(blank);
    std::string values = fmt::format("{}{} to {}", key.power_of_two ? "power of two, " : "",
                                     key.minimum, key.maximum);
    if (std::holds_alternative<bool>(sample)) values = "true, false";
    if (std::holds_alternative<std::string>(sample)) values = "text";
    text +=
        fmt::format("| `{}` | {} | {} | {} | {}{} |\n", key.name, key.unit, values, cores_text(key),
                    key.meaning, key.describes_only ? " (describes only)" : "");
  }
  return text;
}

}  // namespace clscope::arch
