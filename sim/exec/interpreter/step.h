// A decoded kernel is an array of steps. Each step's handler does one operation for 64 lanes and
// then jumps to the next step's handler.
//
// The handlers are compiled once for each instruction set, so this header holds only plain data:
// an inline function shared with them could be linked in a form that the host cannot run.
#pragma once

#include <cstddef>
#include <cstdint>

#include "program/wave_code.h"
#include "sim/exec/memory/image_view.h"

namespace clscope::support {
class ByteSet;
}

namespace clscope::sim {

inline constexpr unsigned kLanes = 64;
using Mask = std::uint64_t;
inline constexpr Mask kAllLanes = ~Mask{0};

// A byte offset in a wave's register file. A value that is the same in all lanes takes 8 bytes, and
// so does a b1, which is a mask. Any other value is an array of 64 lanes.
using Slot = std::uint32_t;

struct Step;
struct Wave;
using Handler = void (*)(const Step* step, std::byte* registers, Wave* wave, Mask active);

struct MemoryStep;
struct Fallback;

struct Step {
  Handler run = nullptr;
  Slot result = 0;
  Slot a = 0;
  Slot b = 0;
  Slot c = 0;
  union {
    std::uint64_t immediate = 0;
    const MemoryStep* memory;
    const Slot* choices;
    const Fallback* fallback;  // Of a step of host code.
  };
};

// How an array index differs from lane to lane: as a reference, which is the first active lane's
// index, and each lane's delta from it. It is worked out once for each index, and lets every access
// that uses the index check its bounds, and choose a way to copy, with a few scalar operations.
struct alignas(64) IndexPattern {
  enum class Shape : std::uint8_t {
    linear,  // Each lane's delta is `stride` more than that of the lane before.
    rows,    // The same within each run of 8 lanes, as in the rows of a tile.
    scattered,
    far_apart,  // The deltas need more than 32 bits, so `wide` has the indices themselves.
  };
  union {
    std::int32_t delta[kLanes];  // From the reference.
    std::uint64_t wide[kLanes];
  };
  std::uint64_t reference_wide;  // The reference of a 64-bit index; otherwise 0.
  std::uint32_t reference;       // The reference of a 32-bit index; otherwise 0.
  std::int32_t lowest;           // Of the deltas, like `highest`.
  std::int32_t highest;
  std::int32_t stride;
  std::uint32_t low_bits;  // All the deltas or-ed together, which shows their alignment.
  Shape shape;
};

// Added to a signed 32-bit index, it lets the same unsigned arithmetic extend both kinds to 64
// bits.
inline constexpr std::uint32_t kSignBias = 0x80000000;

// What a load, store or atomic needs beyond its Step. A lane's address is
//   base + extend(index + inner) * scale + constant
// where only the index differs between lanes, and extend() widens 32 bits to 64.
struct MemoryStep {
  program::Access access;
  std::uint32_t id = 0;      // In WaveCode::accesses.
  std::uint32_t region = 0;  // kNone when it must be looked up by address.
  std::uint32_t bytes = 0;   // Per lane.
  Slot base = 0;
  Slot inner = 0;
  Slot pattern = 0;
  std::uint32_t bias = 0;  // kSignBias for a signed index; 0 for an unsigned one.
  bool index_is_wide = false;
  bool is_sampled = false;              // An image read that has a sampler.
  std::uint8_t spare_address_bits = 0;  // 32 in local, private and GDS memory; otherwise 0.
  std::int64_t scale = 1;
  std::uint64_t constant = 0;
  const Slot* operands = nullptr;  // What is stored, or an image's coordinates. All are arrays.
  const Slot* results = nullptr;
};

// A range of addresses that accesses are checked against.
struct Region {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::uint64_t writable_size = 0;  // The size, or 0.
  std::uint64_t to_device = 0;      // Added to an address, it gives the device's.
  std::uint32_t object = program::kNone;
  bool in_host_memory = false;
  // As in BufferBinding.
  bool is_unprotected = false;
  bool is_write_only = false;
  support::ByteSet* written = nullptr;
};

// How often a block of the wave code has run: in waves of the card, and in active lanes.
struct BlockTally {
  std::uint64_t waves = 0;
  std::uint64_t lanes = 0;
};

class LaunchState;
class AccessLog;
class UndoLog;

// A wave's table of ids has a row for each dimension's local id. A fourth row serves a wave that
// holds several small groups: it says how far along x each lane's group is from the first.
inline constexpr unsigned kGroupOffsetRow = 3;
inline constexpr unsigned kIdRows = 4;

// Up to 64 work-items in lock-step. At full speed that may be several of the card's waves.
struct Wave {
  enum class Status : std::uint8_t { ready, at_barrier, finished };
  struct Waiting {
    std::uint32_t step;
    Mask lanes;
  };

  const Step* steps = nullptr;
  const Region* regions = nullptr;
  const ImageView* images = nullptr;  // By parameter.
  std::uint32_t image_count = 0;
  BlockTally* tallies = nullptr;
  AccessLog* log = nullptr;  // Set when the wave is stepped for a listener.
  UndoLog* undo = nullptr;
  std::byte* registers = nullptr;
  std::byte* local_memory = nullptr;
  std::byte* gds = nullptr;
  std::byte* private_memory = nullptr;  // The lanes' words are interleaved, as in scratch.
  std::byte* local_shadow = nullptr;    // For --check: their set bits mark uninitialised memory.
  std::byte* private_shadow = nullptr;
  LaunchState* launch = nullptr;
  const std::uint32_t* local_ids = nullptr;  // kIdRows x 64
  std::uint32_t group_id[3]{};
  std::uint32_t first_item = 0;  // Within the group.

  Mask lanes = 0;                // That have a work-item.
  Mask last_lanes = 0;           // The last lane of each of the card's waves.
  std::uint32_t fuel = 0;        // Blocks left to run before the wave pauses.
  bool wrote_global = false;     // Since the DeadlockDetector last asked.
  bool passes_barriers = false;  // It is its group's only wave, and nothing watches its barriers.

  Status status = Status::finished;
  std::uint32_t barrier_block = 0;
  Mask barrier_lanes = 0;
  // The steps at which lanes are waiting to go on, sorted so that the last entry has the earliest
  // step, which runs next. Entry 0 is a sentinel beyond every step.
  std::uint32_t waiting_count = 0;
  Waiting waiting[kLanes + 2];
};

}  // namespace clscope::sim
