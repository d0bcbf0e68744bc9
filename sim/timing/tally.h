// What the hardware counts while a launch runs. Sampling extends these raw counts to the groups
// that were not timed, and sim/analysis turns them into a launch's results.
#pragma once

#include <array>
#include <vector>

#include "sim/exec/launch/execution.h"
#include "sim/timing/counts.h"
#include "sim/timing/ticks.h"

namespace clscope::sim::timing {

// The kinds of hardware whose busy time is counted.
// X(name, its spelling in results, what sentences call it)
#define CLSCOPE_COMPONENTS(X)                                          \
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
  X(store_bus, "store-bus", "the wires that carry stores to memory")   \
  X(vram, "vram", "the memory channels")                               \
  X(host_reads, "host-reads", "the wires from host memory")            \
  X(host_writes, "host-writes", "the wires to host memory")            \
  X(dispatcher, "dispatcher", "the circuits that start waves")

#define CLSCOPE_X(name, ...) name,
enum class Component : std::uint8_t { CLSCOPE_COMPONENTS(CLSCOPE_X) };
#undef CLSCOPE_X
#define CLSCOPE_X(name, spelling, phrase) Term{spelling, phrase},
inline constexpr std::array kComponents = {CLSCOPE_COMPONENTS(CLSCOPE_X)};
#undef CLSCOPE_X

constexpr const Term& describe(Component component) {
  return kComponents[static_cast<std::size_t>(component)];
}

using ComponentTicks = Counts<Component, kComponents.size()>;

// Of one TimedOp, summed over the waves that ran it.
struct OpTally {
  std::uint64_t runs = 0;
  Tick elapsed = 0;  // The time that waves spent at this op.
  // The time that waves lost to this op beyond its fixed length. A load's is counted here even
  // though the wave loses it later, at the instruction that waits for the data.
  Tick waited = 0;
  Tick contended = 0;  // Further time of that kind, which bank conflicts or queues caused.
};

// The caches that the whole chip shares are large enough to stay warm for long. These index what
// is counted for each of them.
inline constexpr unsigned kL2 = 0;
inline constexpr unsigned kInfinityCache = 1;
inline constexpr unsigned kChipCaches = 2;

// Of one TimedOp that accesses memory, summed over the waves that ran it.
struct MemoryTally {
  std::uint32_t object = program::kNone;  // In Kernel::objects: the last one that it accessed.
  bool is_scratch = false;
  std::uint64_t lanes = 0;
  std::uint64_t bytes = 0;
  std::uint64_t cost = 0;            // Clocks of the LDS, or requests to memory.
  std::uint64_t ideal_cost = 0;      // The same with no bank conflicts, or with perfect coalescing.
  std::uint64_t repeated_lanes = 0;  // Of atomics: lanes whose address an earlier lane has too.
  Tick channel_wait = 0;             // Spent queueing for memory channels.
  Tick balanced_wait = 0;            // The same, had all channels shared the work evenly.
  std::array<std::uint64_t, kChipCaches> filled_bytes{};  // Of the lines that it allocated.
  std::array<std::uint64_t, kChipCaches>
      met_bytes{};  // Of those that it was the launch's first to use.
  Counters counters;
  LevelBytes served;  // The bytes that lanes read, by the level that had them.
  LevelBytes passed;  // The bytes that went through each level.
  ComponentTicks busy;
};

// Of one TimedOp and one object that it accessed. A merged instruction, or a pointer that is chosen
// at run time, has several.
struct ObjectTally {
  std::uint32_t object = program::kNone;
  std::uint64_t lanes = 0;  // A scalar load has one.
  std::uint64_t bytes = 0;
  std::uint64_t executed_bytes = 0;  // Those of the wave code's lanes that it stands for.
};

// The number of resident waves, and its integral over time.
class ResidentWaves {
 public:
  std::uint64_t count() const { return count_; }
  double wave_ticks() const { return wave_ticks_; }  // Up to the last call of add().

  void add(Tick now, int change) {
    wave_ticks_ += static_cast<double>(count_ * (now - counted_until_));
    counted_until_ = now;
    count_ += change;
  }

 private:
  std::uint64_t count_ = 0;
  double wave_ticks_ = 0;
  Tick counted_until_ = 0;
};

// Of the groups of one launch that the chip has started so far.
struct LaunchTally {
  std::size_t entry_of(std::uint32_t object) const {
    return std::min<std::size_t>(object, executed_bytes.size() - 1);
  }

  std::uint64_t groups = 0;
  std::uint64_t waves = 0;
  std::uint64_t instructions = 0;  // Counted for each wave.
  ResidentWaves resident;
  std::vector<OpTally> ops;                       // By TimedKernel::ops.
  std::vector<MemoryTally> memory;                // By TimedOp::memory_index.
  std::vector<std::vector<ObjectTally>> objects;  // By the same.
  // What the executor's accesses moved, less what needs no instruction. It is by Kernel::objects,
  // and the last entry is for pointers of unknown origin.
  std::vector<std::uint64_t> executed_bytes;
  std::vector<BlockCount> blocks;
};

}  // namespace clscope::sim::timing
