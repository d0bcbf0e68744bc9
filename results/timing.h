// What timing found out about one launch, as plain data. When the launch was sampled, every count
// is extended to the whole launch.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "arch/occupancy.h"
#include "program/wave_code.h"

namespace clscope::sim {

// X(name, meaning)
#define CLSCOPE_COUNTERS(X)                                                                  \
  X(groups, "work-groups")                                                                   \
  X(waves, "waves")                                                                          \
  X(vector_alu_instructions, "vector ALU instructions; on TeraScale, bundles")               \
  X(scalar_alu_instructions, "scalar ALU instructions")                                      \
  X(vector_memory_instructions, "vector loads, stores and atomics, with images and scratch") \
  X(scalar_memory_instructions, "loads through the scalar cache")                            \
  X(lds_instructions, "LDS reads, writes and atomics")                                       \
  X(texture_instructions, "image reads and writes")                                          \
  X(branch_instructions, "branches")                                                         \
  X(barriers, "barriers, counted for each wave")                                             \
  X(clauses, "TeraScale clauses")                                                            \
  X(vliw_operations, "slots filled in TeraScale bundles")                                    \
  X(transcendental_operations, "operations of the transcendental unit, or of slot t")        \
  X(active_lanes, "active lanes, summed over vector ALU instructions")                       \
  X(lds_clocks, "clocks for which LDS was busy")                                             \
  X(lds_conflict_clocks, "the part of lds_clocks that bank conflicts added")                 \
  X(requested_bytes, "bytes that lanes asked of global, constant, image and scratch memory") \
  X(memory_requests, "requests left after coalescing")                                       \
  X(atomic_operations, "global atomics, counted for each lane")                              \
  X(scratch_bytes, "bytes read from and written to scratch")                                 \
  X(complete_path_accesses, "wave accesses that took the CompletePath")                      \
  X(scalar_cache_hits, "reads that hit the scalar or constant cache")                        \
  X(scalar_cache_misses, "reads that missed it")                                             \
  X(l0_hits, "reads that hit L0")                                                            \
  X(l0_misses, "reads that missed L0")                                                       \
  X(l1_hits, "reads that hit L1")                                                            \
  X(l1_misses, "reads that missed L1")                                                       \
  X(l2_hits, "reads and atomics that hit L2")                                                \
  X(l2_misses, "reads and atomics that missed L2")                                           \
  X(infinity_cache_hits, "reads that hit the Infinity Cache")                                \
  X(infinity_cache_misses, "reads that missed it")                                           \
  X(vram_read_bytes, "bytes read from video memory")                                         \
  X(vram_write_bytes, "bytes written to video memory")                                       \
  X(vram_row_misses, "accesses that had to open a row of video memory")                      \
  X(host_read_bytes, "bytes read from host memory")                                          \
  X(host_write_bytes, "bytes written to host memory")

// X(name, spelling, meaning). What a wave was doing or waiting for.
#define CLSCOPE_CAUSES(X)                                                                     \
  X(launch, "launch", "the fixed cost of a launch, and starting waves")                       \
  X(alu, "alu", "computing, or queueing for the vector ALU")                                  \
  X(scalar, "scalar", "scalar instructions")                                                  \
  X(dependency, "dependency", "waiting for an earlier ALU result")                            \
  X(branch, "branch", "branches")                                                             \
  X(clause_switch, "clause-switch", "changing from one TeraScale clause to the next")         \
  X(lds, "lds", "waiting for LDS")                                                            \
  X(bank_conflict, "bank-conflict", "waiting for LDS, because of bank conflicts")             \
  X(scalar_memory, "scalar-memory", "waiting for arguments, constants or other scalar loads") \
  X(memory_latency, "memory-latency", "waiting for data on its way from a cache or memory")   \
  X(memory_queue, "memory-queue", "queueing for the load/store unit, a cache or a channel")   \
  X(atomic, "atomic", "waiting for global atomics")                                           \
  X(barrier, "barrier", "waiting at a barrier for the group's other waves")

// X(name, spelling). Where data can be served from.
#define CLSCOPE_LEVELS(X)             \
  X(lds, "lds")                       \
  X(scalar_cache, "constant-cache")   \
  X(l0, "l0")                         \
  X(l1, "l1")                         \
  X(l2, "l2")                         \
  X(infinity_cache, "infinity-cache") \
  X(vram, "vram")                     \
  X(host_memory, "host-memory")

#define CLSCOPE_X(name, ...) name,
enum class Counter : std::uint8_t { CLSCOPE_COUNTERS(CLSCOPE_X) };
enum class Cause : std::uint8_t { CLSCOPE_CAUSES(CLSCOPE_X) };
enum class Level : std::uint8_t { CLSCOPE_LEVELS(CLSCOPE_X) };
#undef CLSCOPE_X

struct Described {
  std::string_view name;
  std::string_view meaning;
};

#define CLSCOPE_X(name, meaning) Described{#name, meaning},
inline constexpr std::array kCounters = {CLSCOPE_COUNTERS(CLSCOPE_X)};
#undef CLSCOPE_X
#define CLSCOPE_X(name, spelling, meaning) Described{spelling, meaning},
inline constexpr std::array kCauses = {CLSCOPE_CAUSES(CLSCOPE_X)};
#undef CLSCOPE_X
#define CLSCOPE_X(name, spelling) std::string_view(spelling),
inline constexpr std::array kLevels = {CLSCOPE_LEVELS(CLSCOPE_X)};
#undef CLSCOPE_X

constexpr std::string_view name_of(Counter id) { return kCounters[static_cast<int>(id)].name; }
constexpr std::string_view name_of(Cause id) { return kCauses[static_cast<int>(id)].name; }
constexpr std::string_view name_of(Level id) { return kLevels[static_cast<int>(id)]; }

// A count for each member of an enumeration, in the order of its table.
template <class Id, std::size_t N>
struct Counts {
  std::array<std::uint64_t, N> values{};
  std::uint64_t& operator[](Id id) { return values[static_cast<std::size_t>(id)]; }
  std::uint64_t operator[](Id id) const { return values[static_cast<std::size_t>(id)]; }
};
using Counters = Counts<Counter, kCounters.size()>;
using CauseCycles = Counts<Cause, kCauses.size()>;
using LevelBytes = Counts<Level, kLevels.size()>;

struct UnitUse {
  std::string unit;  // "vector-alu", "lds", "l2", "vram", ...
  double share = 0;  // Of its peak, over the launch.
};

struct LevelUse {
  Level level = Level::vram;
  std::uint64_t bytes = 0;  // That passed through it.
  std::uint64_t hits = 0;   // Both are 0 for what is not a cache.
  std::uint64_t misses = 0;
};

// The launch's cycles are shared out in proportion to the time that waves spent. A wait for memory
// is charged to the access that it waits for.
struct LineCycles {
  std::uint32_t line = 0;  // 0 holds what no line accounts for, such as the launch's fixed cost.
  std::uint64_t cycles = 0;
  CauseCycles causes;
  std::uint64_t wave_instructions = 0;
  double active_lanes = 0;  // The mean share of a wave's lanes.
};

struct InstructionCycles {
  std::uint32_t position = 0;  // MachineInstruction::position.
  std::uint64_t executions = 0;
  std::uint64_t cycles = 0;
  Cause main_cause = Cause::alu;
};

struct ObjectTraffic {
  std::uint32_t object = program::kNone;  // In Kernel::objects. kNone: spills and unknown pointers.
  std::string name;
  std::uint64_t reads = 0;  // Counted for each lane.
  std::uint64_t writes = 0;
  std::uint64_t atomics = 0;
  std::uint64_t read_bytes = 0;
  std::uint64_t written_bytes = 0;
  LevelBytes served;  // The bytes read, by the level that had them.
};

struct Finding {
  // bank-conflicts, poor-coalescing, channel-conflicts, spills, scratch, divergence, low-occupancy,
  // small-launch, t-unit-pressure, low-packing, complete-path, contended-atomics or host-memory.
  std::string kind;
  std::uint32_t line = 0;
  std::string variable;
  std::uint64_t cycles = 0;  // An estimate of what it costs. Findings are ranked by it.
  std::string message;
  std::string cure;
};

// One real wave at one access: the costliest that was seen.
struct AccessSample {
  struct Lane {
    std::uint32_t lane = 0;
    std::uint64_t address = 0;  // An offset in LDS, or a device address.
    std::uint32_t bank = 0;     // Of LDS, or of the memory channel.
    std::uint32_t channel = 0;
  };
  std::uint32_t access = 0;  // In WaveCode::accesses.
  std::uint32_t line = 0;
  std::string variable;
  program::AccessKind kind = program::AccessKind::load;
  bool in_lds = false;
  std::uint32_t bytes = 0;       // Per lane.
  std::uint32_t line_bytes = 0;  // Of the first cache.
  std::uint32_t cost = 0;        // LDS clocks, or memory requests.
  std::uint32_t ideal_cost = 0;
  std::vector<Lane> lanes;
};

// A stretch of one wave's life on the first compute unit. Only the first few thousand are kept.
struct WaveSpan {
  std::uint32_t wave = 0;  // In the order in which waves arrived there.
  std::uint32_t simd = 0;
  std::uint64_t group = 0;
  std::uint64_t start = 0;  // In cycles since the launch began.
  std::uint64_t end = 0;
  Cause cause = Cause::alu;
  std::uint32_t line = 0;
};

struct ComputeUnitUse {
  std::uint64_t groups = 0;  // Timed in detail.
  std::uint64_t start = 0;   // In cycles since the launch began.
  std::uint64_t end = 0;
};

struct LaunchTiming {
  std::uint64_t cycles = 0;
  double time_ns = 0;
  std::uint64_t wave_instructions = 0;
  double simulated_fraction = 1;
  bool reused = false;  // Estimate mode took the timing of an earlier, equal launch.
  // A unit's name, or "launch", "memory-latency", "alu-latency", "lds-latency" or "barrier".
  std::string bound_by;
  std::string bound_reason;  // A sentence.
  arch::Occupancy occupancy;
  double mean_waves_per_cu = 0;
  double flops = 0;  // For the roofline.
  Counters counters;
  CauseCycles causes;  // They sum to `cycles`, as do the lines.
  std::vector<UnitUse> units;
  std::vector<LevelUse> levels;
  std::vector<LineCycles> lines;  // By rising line.
  std::vector<ObjectTraffic> objects;
  std::vector<Finding> findings;

  // With TimingOptions::details.
  std::vector<InstructionCycles> instructions;
  std::vector<AccessSample> accesses;
  std::vector<WaveSpan> waves;
  std::vector<ComputeUnitUse> compute_units;  // On RDNA outside CU mode, one for each WGP.
};

}  // namespace clscope::sim
