// Wave code: a kernel as scalar SSA, fully inlined, with no vector, struct or narrow type left.
// The executor runs it a wave at a time, and the VLIW packer makes TeraScale machine code from it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "program/sites.h"
#include "program/wave_ops.h"

namespace clscope::program {

using ValueId = std::uint32_t;
using BlockId = std::uint32_t;
inline constexpr std::uint32_t kNone = 0xffffffff;

// A value is only bits: an instruction's Type says how they are read. Integers under 32 bits, and
// halves, are held zero-extended in 32. Global, constant and generic pointers take 64 bits; local,
// GDS and private pointers are 32-bit offsets.
enum class Width : std::uint8_t { b1, b32, b64 };
enum class Type : std::uint8_t { b1, i32, i64, f32, f64 };

constexpr Width width_of(Type type) {
  if (type == Type::b1) return Width::b1;
  return type == Type::i32 || type == Type::f32 ? Width::b32 : Width::b64;
}

struct Value {
  Width width = Width::b32;
  bool is_constant = false;
  std::uint64_t bits = 0;
};

inline constexpr std::uint32_t kFencesLocal = 1;
inline constexpr std::uint32_t kFencesGlobal = 2;

// What a `report` instruction has found. It is the low byte of the instruction's `immediate`; for
// an index out of bounds, the other bytes are the array's number of elements.
enum class Report : std::uint8_t {
  index_read,
  index_written,
  unwritten_in_branch,
  unwritten_in_address,
  unwritten_in_store,
  unwritten_in_atomic
};

struct Instruction {
  Op op = Op::add;
  Type type = Type::i32;
  std::uint8_t result_count = 1;  // Results are consecutive values, from `result` on.
  ValueId result = kNone;
  std::vector<ValueId> operands;
  std::uint32_t immediate = 0;
  SiteId site = SiteId::none;
};

enum class Space : std::uint8_t { global, constant, local, gds, private_, generic, image };
enum class AccessKind : std::uint8_t { load, store, atomic };
enum class AtomicOp : std::uint8_t {
  exchange,
  compare_exchange,
  add,
  sub,
  bit_and,
  bit_or,
  bit_xor,
  nand,
  smin,
  smax,
  umin,
  umax,
  fadd,
  fsub,
  fmin,
  fmax,
};

// One place in the kernel that touches memory. A lane moves `count` elements from one address on.
struct Access {
  Space space = Space::global;
  AccessKind kind = AccessKind::load;
  AtomicOp atomic = AtomicOp::add;
  std::uint8_t element_bytes = 4;  // 1, 2, 4 or 8
  std::uint8_t count = 1;
  std::uint8_t alignment = 4;
  bool is_volatile = false;       // Also set on atomic loads and stores.
  bool is_direct_to_lds = false;  // The load or the store of a copy to LDS that uses no register.
  bool is_atomic = false;         // An atomic load or store.
  bool is_shadow = false;         // For --check: it moves the bits that mark memory uninitialised.
  std::uint16_t unused = 0;       // For --check: a bit for each loaded element that nothing needs.
  std::uint32_t object = kNone;   // The MemoryObject that the address derives from, when known.
  SiteId site = SiteId::none;
};

// The value that a phi takes in the lanes that come from one block.
struct Incoming {
  BlockId from = 0;
  ValueId value = kNone;
  bool is_undefined = false;  // Any value would do, and `value` is zero.
};

struct Phi {
  ValueId result = kNone;
  std::vector<Incoming> incoming;
  std::uint8_t bits = 0;  // If it is an integer or a half of fewer than 32 bits.
};

enum class Exit : std::uint8_t { jump, branch, barrier, finish };

struct Block {
  std::vector<Phi> phis;
  std::vector<Instruction> instructions;
  Exit exit = Exit::finish;   // A barrier ends its block, and goes on to `next`.
  ValueId condition = kNone;  // b1, for a branch.
  BlockId next = kNone;       // Where a branch goes when its condition is true.
  BlockId otherwise = kNone;
  SiteId exit_site = SiteId::none;
};

// Blocks stand in an order in which only a loop's last block goes backwards, to the loop's first,
// and each loop is contiguous. A value leaves its loop only through a phi. A wave always runs the
// first block that has lanes waiting at it.
struct WaveCode {
  std::vector<Value> values;
  std::vector<Block> blocks;
  std::vector<Access> accesses;
  SiteTable sites;  // Of the machine code too.
};

// One line per instruction, for tests and debugging.
std::string to_text(const WaveCode& code);

}  // namespace clscope::program
