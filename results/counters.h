// The tables of what timing counts: events, causes of waiting, and levels of memory. To add a
// counter, add its row here and count it in sim/analysis. JSON, reports and docs follow.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace clscope::results {

// X(name, meaning)
#define CLSCOPE_COUNTERS(X)                                                                     \
  X(groups, "work-groups")                                                                      \
  X(waves, "waves")                                                                             \
  X(vector_alu_instructions, "vector ALU instructions; on TeraScale, bundles")                  \
  X(scalar_alu_instructions, "scalar ALU instructions")                                         \
  X(vector_memory_instructions, "vector loads, stores and atomics, with images and scratch")    \
  X(scalar_memory_instructions, "loads through the scalar cache")                               \
  X(lds_instructions, "LDS reads, writes and atomics")                                          \
  X(texture_instructions, "image reads and writes")                                             \
  X(branch_instructions, "branches")                                                            \
  X(barriers, "barriers, counted for each wave")                                                \
  X(clauses, "TeraScale clauses")                                                               \
  X(vliw_operations, "slots filled in TeraScale bundles")                                       \
  X(transcendental_operations, "operations of the transcendental unit, or of slot t")           \
  X(active_lanes, "active lanes, summed over vector ALU instructions")                          \
  X(lds_clocks, "clocks for which LDS was busy")                                                \
  X(lds_conflict_clocks, "the part of lds_clocks that bank conflicts added")                    \
  X(requested_bytes, "bytes that lanes asked of global, constant, image and scratch memory")    \
  X(memory_requests, "requests left after coalescing")                                          \
  X(atomic_operations, "global atomics, counted for each lane")                                 \
  X(scratch_bytes, "bytes read from and written to scratch")                                    \
  X(complete_path_accesses, "wave accesses that took the CompletePath")                         \
  X(instruction_cache_misses, "lines of code that had to be fetched into an instruction cache") \
  X(scalar_cache_hits, "reads that hit the scalar or constant cache")                           \
  X(scalar_cache_misses, "reads that missed it")                                                \
  X(l0_hits, "reads that hit L0")                                                               \
  X(l0_misses, "reads that missed L0")                                                          \
  X(l1_hits, "reads that hit L1")                                                               \
  X(l1_misses, "reads that missed L1")                                                          \
  X(l2_hits, "reads and atomics that hit L2")                                                   \
  X(l2_misses, "reads and atomics that missed L2")                                              \
  X(infinity_cache_hits, "reads that hit the Infinity Cache")                                   \
  X(infinity_cache_misses, "reads that missed it")                                              \
  X(vram_read_bytes, "bytes read from video memory")                                            \
  X(vram_write_bytes, "bytes written to video memory")                                          \
  X(vram_row_misses, "accesses that had to open a row of video memory")                         \
  X(host_read_bytes, "bytes read from host memory")                                             \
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
  X(barrier, "barrier", "waiting at a barrier for the group's other waves")                   \
  X(instruction_fetch, "instruction-fetch", "waiting for code that missed the instruction cache")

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

struct Term {
  std::string_view name;
  std::string_view meaning;
};

#define CLSCOPE_X(name, meaning) Term{#name, meaning},
inline constexpr std::array kCounters = {CLSCOPE_COUNTERS(CLSCOPE_X)};
#undef CLSCOPE_X
#define CLSCOPE_X(name, spelling, meaning) Term{spelling, meaning},
inline constexpr std::array kCauses = {CLSCOPE_CAUSES(CLSCOPE_X)};
#undef CLSCOPE_X
#define CLSCOPE_X(name, spelling) std::string_view(spelling),
inline constexpr std::array kLevels = {CLSCOPE_LEVELS(CLSCOPE_X)};
#undef CLSCOPE_X

constexpr std::string_view name_of(Counter id) { return kCounters[static_cast<int>(id)].name; }
constexpr std::string_view name_of(Cause id) { return kCauses[static_cast<int>(id)].name; }
constexpr std::string_view name_of(Level id) { return kLevels[static_cast<int>(id)]; }

}  // namespace clscope::results
