// The back end's own IR, which its stages hand to each other: TeraScale operations on 32-bit
// virtual registers, in the blocks of the wave code.
//
// A TeraScale general-purpose register (GPR) has four 32-bit channels: x, y, z and w. A bundle
// (AMD's "instruction group") has a vector slot for each channel, which can write only that
// channel, and before Cayman a slot t, which can write any. So choosing a value's slot also chooses
// its channel.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "program/placement.h"

namespace clscope::frontend::vliw {

using program::kNone;
using VregId = std::uint32_t;
template <class T, std::size_t N>
using SmallVector = boost::container::small_vector<T, N>;

inline constexpr unsigned kChannels = 4;
// Sets of channels are bit masks, with x in bit 0.
inline constexpr std::uint8_t kAnyChannel = 0xf;
inline constexpr std::string_view kChannelNames = "xyzw";

inline constexpr std::uint32_t kOne = 0x3f800000;  // 1.0

// A source of an operation: a literal, a virtual register, or a dword in a constant buffer.
struct Operand {
  enum class Kind : std::uint8_t { literal, vreg, constant };
  Kind kind = Kind::literal;
  // The ALU's input modifiers, which cost nothing. They apply only to floats.
  bool negate = false;
  bool absolute = false;
  // A literal's bits, a VregId, or (the constant buffer's number << 16 | the dword's index in it).
  std::uint32_t value = 0;

  static Operand literal(std::uint32_t bits) { return {Kind::literal, false, false, bits}; }
  static Operand vreg(VregId id) { return {Kind::vreg, false, false, id}; }
  static Operand constant(std::uint32_t buffer, std::uint32_t dword) {
    return {Kind::constant, false, false, buffer << 16 | dword};
  }
  bool is_vreg() const { return kind == Kind::vreg; }
  bool is_literal() const { return kind == Kind::literal; }
  bool is_constant() const { return kind == Kind::constant; }
  bool is(std::uint32_t bits) const { return is_literal() && value == bits; }
  bool is_modified() const { return negate || absolute; }
  // Whether it uses one of the bundle's literal dwords. 0, 1, -1, 1.0 and 0.5 are inline constants,
  // which do not.
  bool takes_literal() const {
    return is_literal() && value != 0 && value != 1 && value != ~0U && value != kOne &&
           value != 0x3f000000;
  }
  auto operator<=>(const Operand&) const = default;
};

struct VirtualRegister {
  enum class Kind : std::uint8_t {
    ordinary,
    phi,      // Written by a copy in each predecessor of `phi_block`.
    input,    // A local or group id, which the hardware puts in `fixed_register`.
    element,  // An element of an IndexedArray, in `fixed_register`.
    queue,    // An LDS output queue or the address register. It must be read within its clause.
  };
  Kind kind = Kind::ordinary;
  // The channels that it may be given. The scheduler narrows them to one.
  std::uint8_t channels = kAnyChannel;
  // For an element: the address register is added to `fixed_register`.
  bool is_relative = false;
  std::uint32_t fixed_register = 0;
  // The other half of a two-dword result, which must fill xy or zw.
  VregId partner = kNone;
  // If it must share one GPR with other virtual registers, the first of them.
  VregId group = kNone;
  // For a queue: its name in the listing. The scheduler picks which output queue.
  std::string_view name;
  program::BlockId phi_block = 0;
};

// The slots of a bundle that an ALU operation needs.
enum class SlotDemand : std::uint8_t {
  any,     // Any one slot.
  vector,  // One of x, y, z and w.
  t,       // The transcendental unit.
  two,     // xy or zw, as most fp64 operations do.
  three,   // xyz, as a transcendental does on a chip with no slot t.
  four,    // xyzw.
};

// Values of Operation::chain, one for each memory in which accesses may alias. Each spill slot has
// its own, from kFirstSpillChain on.
inline constexpr std::uint32_t kGlobalChain = 1;
inline constexpr std::uint32_t kLdsChain = 2;
inline constexpr std::uint32_t kScratchChain = 3;
inline constexpr std::uint32_t kArrayChain = 4;
inline constexpr std::uint32_t kGdsChain = 5;
inline constexpr std::uint32_t kFirstSpillChain = 6;

inline constexpr std::uint8_t kNotGrouped = 0xff;

struct Operation {
  enum class Kind : std::uint8_t { alu, fetch, store };
  Kind kind = Kind::alu;
  SlotDemand slots = SlotDemand::any;
  // It is work for the transcendental unit, even on a chip where vector slots do that work.
  bool needs_t_unit = false;
  // Its operands come in pairs: a double's low dword, then its high one.
  bool is_fp64 = false;
  // It must stay even if nothing reads its results.
  bool has_effect = false;
  bool ends_block = false;
  bool is_phi_copy = false;
  // Operations with the same nonzero `chain` stay in program order, unless neither writes.
  bool writes_chain = false;
  std::uint32_t chain = 0;
  program::SiteId site = program::SiteId::none;
  // A fetch or a store names whole GPRs. The operands before this index must share one GPR, and so
  // must the rest, each run in the channels from x on.
  std::uint8_t grouped_from = kNotGrouped;
  std::string_view opcode;  // One of arch/isa/terascale_opcodes.cpp.
  SmallVector<Operand, 3> operands;
  SmallVector<VregId, 2> results;
  // Virtual registers that must be written first, although they are not among its operands.
  SmallVector<VregId, 1> waits_for;
  program::MemoryOperation memory;
  // The constant that a fetch adds to its address, in bytes.
  std::uint32_t address_offset = 0;
  // For a fetch or a store of less than a dword: how many bytes.
  std::uint8_t narrow_bytes = 0;
  // For an image that is known when compiling: the parameter that it is, and its sampler, which is
  // a literal or an argument.
  std::uint32_t resource = kNone;
  std::optional<Operand> sampler;

  bool uses_lds() const {
    return kind == Kind::alu && memory.source != program::AddressSource::none;
  }
};

struct VliwBlock {
  std::vector<Operation> operations;
  std::vector<program::BlockId> predecessors;
  unsigned loop_depth = 0;
};

// A private array that is kept in GPRs and indexed through the address register. It takes the given
// channels of `count` GPRs, from `first` on.
struct IndexedArray {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  std::uint8_t channels = 0;
};

struct VliwCode {
  std::vector<VirtualRegister> vregs;
  std::vector<VliwBlock> blocks;
  std::vector<IndexedArray> arrays;

  VregId add_vreg(const VirtualRegister& vreg = {}) {
    vregs.push_back(vreg);
    return vregs.size() - 1;
  }
};

// A value of the wave code, as 32-bit operands. `high` matters only if the value has 64 bits.
struct DwordPair {
  Operand low;
  Operand high;
};

inline Operation make_move(VregId to, Operand from, program::SiteId site) {
  return {.site = site, .opcode = "MOV", .operands = {from}, .results = {to}};
}

// Visits each virtual register that must be written before the operation runs.
template <class AnyOperation, class Function>
void for_each_read(AnyOperation& operation, Function visit) {
  for (auto& operand : operation.operands) {
    if (operand.is_vreg()) visit(operand.value);
  }
  for (auto& id : operation.waits_for) visit(id);
}

}  // namespace clscope::frontend::vliw
