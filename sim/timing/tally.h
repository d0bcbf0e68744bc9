// What is counted while a launch runs, for each step of its kernel.
#pragma once

#include <array>

#include "results/timing.h"
#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

// X(name, spelling, what sentences call it). The parts whose share of their peak is reported.
#define CLSCOPE_UNITS(X)                                               \
  X(vector_alu, "vector-alu", "the vector ALUs")                       \
  X(transcendental, "transcendental-unit", "the transcendental units") \
  X(scalar_alu, "scalar-alu", "the scalar ALUs")                       \
  X(lds, "lds", "the LDS banks")                                       \
  X(load_store, "load-store", "the load/store and texture units")      \
  X(scalar_cache, "constant-cache", "the constant caches")             \
  X(l1, "l1", "the L1 caches")                                         \
  X(l2, "l2", "the L2 cache's slices")                                 \
  X(infinity_cache, "infinity-cache", "the Infinity Cache's slices")   \
  X(atomics, "atomics", "the atomic units")                            \
  X(fast_path, "fast-path", "the units of the FastPath")               \
  X(complete_path, "complete-path", "the units of the CompletePath")   \
  X(vram, "vram", "the memory channels")                               \
  X(host_reads, "host-reads", "the wires from host memory")            \
  X(host_writes, "host-writes", "the wires to host memory")            \
  X(dispatcher, "dispatcher", "the circuits that start waves")

#define CLSCOPE_X(name, ...) name,
enum class Part : std::uint8_t { CLSCOPE_UNITS(CLSCOPE_X) };
#undef CLSCOPE_X
#define CLSCOPE_X(name, spelling, phrase) Described{spelling, phrase},
inline constexpr std::array kParts = {CLSCOPE_UNITS(CLSCOPE_X)};
#undef CLSCOPE_X

using PartCounts = Counts<Part, kParts.size()>;

struct StepTally {
  std::uint64_t runs = 0;
  Tick elapsed = 0;  // That waves spent at this step.
  // What waves lost to this step beyond its fixed length, wherever they waited for it.
  Tick waited = 0;
  Tick contended = 0;  // More of the same, lost to bank conflicts or in queues.
};

// L2 and the Infinity Cache: large enough to stay warm for long.
inline constexpr unsigned kFarCaches = 2;

struct MemoryTally {
  std::uint32_t object = program::kNone;
  bool is_scratch = false;
  std::uint64_t lanes = 0;
  std::uint64_t bytes = 0;
  std::uint64_t cost = 0;  // LDS clocks, or requests.
  std::uint64_t ideal_cost = 0;
  std::uint64_t repeated_lanes = 0;  // Of atomics: those whose address an earlier lane has too.
  Tick channel_wait = 0;
  Tick balanced_wait = 0;  // The same, had all channels shared the work evenly.
  std::array<std::uint64_t, kFarCaches> filled_bytes{};
  Counters counters;
  LevelBytes served;
  LevelBytes passed;
  PartCounts busy;  // In ticks.
};

}  // namespace clscope::sim::timing
