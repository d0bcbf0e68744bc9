// TeraScale operations on 32-bit virtual registers: what the packer's passes hand to each other.
#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "program/placement.h"

namespace clscope::frontend::vliw {

using program::kNone;
using TempId = std::uint32_t;
template <class T, std::size_t N>
using Few = boost::container::small_vector<T, N>;

inline constexpr unsigned kChannels = 4;
inline constexpr std::uint8_t kAnyChannel = 0xf;
inline constexpr std::string_view kChannelNames = "xyzw";

inline constexpr std::uint32_t kOne = 0x3f800000;  // 1.0

struct Operand {
  enum class Kind : std::uint8_t { literal, temp, constant };
  Kind kind = Kind::literal;
  bool negate = false;
  bool absolute = false;
  std::uint32_t value = 0;  // Bits, a TempId, or a constant buffer << 16 | a dword in it.

  static Operand literal(std::uint32_t bits) { return {Kind::literal, false, false, bits}; }
  static Operand temp(TempId id) { return {Kind::temp, false, false, id}; }
  static Operand constant(std::uint32_t buffer, std::uint32_t dword) {
    return {Kind::constant, false, false, buffer << 16 | dword};
  }
  bool is_temp() const { return kind == Kind::temp; }
  bool is_literal() const { return kind == Kind::literal; }
  bool is_constant() const { return kind == Kind::constant; }
  bool is(std::uint32_t bits) const { return is_literal() && value == bits; }
  bool is_modified() const { return negate || absolute; }
  // 0, 1, -1, 1.0 and 0.5 need no literal.
  bool takes_literal() const {
    return is_literal() && value != 0 && value != 1 && value != ~0U && value != kOne &&
           value != 0x3f000000;
  }
  auto operator<=>(const Operand&) const = default;
};

struct Temp {
  enum class Kind : std::uint8_t {
    plain,
    phi,      // Written in several blocks.
    input,    // An id that the hardware puts in `fixed_register`.
    element,  // Of an array that starts at `fixed_register`.
    queue,    // The LDS output queue or the address register: it lasts only within a clause.
  };
  Kind kind = Kind::plain;
  std::uint8_t channels = kAnyChannel;  // A bit for each that it may live in.
  bool is_relative = false;             // An element that the address register picks.
  std::uint32_t fixed_register = 0;
  TempId partner = kNone;  // The other half of a result that fills xy or zw.
  TempId group = kNone;    // The first of the temps that share one register with it.
  std::string_view name;   // Of a queue.
  program::BlockId phi_block = 0;
};

enum class Slots : std::uint8_t { any, vector, t, two, three, four };

struct Node {
  enum class Kind : std::uint8_t { alu, fetch, store };
  Kind kind = Kind::alu;
  Slots slots = Slots::any;
  bool needs_t_unit = false;
  bool is_fp64 = false;  // Its operands are pairs: low, high.
  bool has_effect = false;
  bool ends_block = false;
  bool is_phi_copy = false;
  // Nodes of one nonzero order keep their sequence, unless both only read.
  bool order_writes = false;
  std::uint32_t order = 0;
  std::uint32_t line = 0;
  std::uint8_t grouped_from = 0xff;  // Operands from this one on lie in one register, from x on.
  std::string_view opcode;           // One of arch/isa/terascale_opcodes.cpp.
  Few<Operand, 3> operands;
  Few<TempId, 2> results;
  Few<TempId, 1> waits_for;  // Must be computed first, though it does not read them.
  program::MemoryOperation memory;
  std::uint32_t address_offset = 0;  // That a fetch adds to its address.

  bool uses_lds() const {
    return kind == Kind::alu && memory.source != program::AddressSource::none;
  }
};

struct Block {
  std::vector<Node> nodes;
  std::vector<program::BlockId> predecessors;
  unsigned loop_depth = 0;
};

// A private array in registers: `count` of them from `first` on, in the channels of the mask.
struct IndexedArray {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  std::uint8_t channels = 0;
};

struct Code {
  std::vector<Temp> temps;
  std::vector<Block> blocks;
  std::vector<IndexedArray> arrays;

  TempId add_temp(const Temp& temp = {}) {
    temps.push_back(temp);
    return temps.size() - 1;
  }
};

// A value of the wave code. `high` matters only for 64 bits.
struct Halves {
  Operand low;
  Operand high;
};

inline Node move_node(TempId to, Operand from, std::uint32_t line) {
  return {.line = line, .opcode = "MOV", .operands = {from}, .results = {to}};
}

}  // namespace clscope::frontend::vliw
