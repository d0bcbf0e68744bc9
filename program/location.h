// Places in a wave's storage, and claims about what they hold, which sim/isa can check by running
// the machine code.
#pragma once

#include <compare>
#include <cstdint>

#include "program/wave_code.h"

namespace clscope::program {

// What Location::index counts.
enum class Storage : std::uint8_t {
  vector,       // A VGPR. On TeraScale, 4 times a GPR's number plus the channel.
  scalar,       // An SGPR, or one of the registers of `scalar_register`.
  lane_mask,    // The first of the SGPRs that hold one bit for each lane.
  vector_lane,  // A VGPR, of which the one lane Location::lane holds a spilled scalar.
  scratch,      // A byte offset in each lane's scratch memory.
  temporary,    // TeraScale: 4 times a clause temporary's number plus the channel.
  forwarded,    // TeraScale: the slot whose last result PV or PS holds.
  // A byte offset in the argument block, which TeraScale reads as KC0. There Location::lane may
  // name another constant buffer: 1 for KC1.
  argument,
  immediate,  // No storage: the index is the value.
};

// GCN's operand numbers for the special registers that live among the SGPRs.
namespace scalar_register {
inline constexpr std::uint32_t kVcc = 106;
inline constexpr std::uint32_t kTrapTemporaries = 108;
inline constexpr std::uint32_t kM0 = 124;
inline constexpr std::uint32_t kExec = 126;
inline constexpr std::uint32_t kFlatScratch = 128;
inline constexpr std::uint32_t kScc = 130;
inline constexpr std::uint32_t kCount = 131;
}  // namespace scalar_register

// 32 bits for each lane, or one bit in a lane mask. Lanes may share them.
struct Location {
  Storage storage = Storage::vector;
  std::uint32_t index = 0;
  std::uint8_t lane = 0;

  auto operator<=>(const Location&) const = default;
};

// Some bits of a value of the wave code, and where they are. A b1 is true where any of the
// location's 32 bits is set.
struct Piece {
  ValueId value = kNone;
  std::uint8_t first_bit = 0;  // In the value.
  std::uint8_t bits = 32;
  Location location;
  std::uint8_t location_bit = 0;

  auto operator<=>(const Piece&) const = default;
};

// Where a MemoryObject starts on the card.
struct ObjectStart {
  // A byte offset in the LDS, the GDS or scratch, or in indexed registers the Location::index of
  // its first word. kNone if it is not known.
  std::uint32_t offset = kNone;
  // In indexed registers: what each later word adds to Location::index.
  std::uint8_t register_stride = 1;
};

// A piece is in its place just before each instruction whose position is from `from` to `to`, in
// every active lane. Of a value in a loop, it is what the lane computes on its current trip.
struct HeldPiece {
  Piece piece;
  std::uint32_t from = 0;
  std::uint32_t to = 0;
};

}  // namespace clscope::program
