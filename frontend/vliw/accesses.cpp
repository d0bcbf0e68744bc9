#include "frontend/vliw/accesses.h"

#include <algorithm>

namespace clscope::frontend::vliw {
namespace {

using program::AccessKind;
using program::MemoryPath;
using program::Op;
using Dwords = std::vector<Operand>;

// One atomic operation's opcodes: by where its memory is, then by whether it returns the old value.
struct AtomicOpcodes {
  std::array<std::string_view, 2> global;
  std::array<std::string_view, 2> lds;
  std::array<std::string_view, 2> gds;
};

#define CLSCOPE_ATOMIC(name)                                                            \
  AtomicOpcodes {                                                                       \
    {"RAT_ATOMIC_" name, "RAT_ATOMIC_" name "_RTN"}, {"LDS_" name, "LDS_" name "_RET"}, \
        {"GDS_" name, "GDS_" name "_RET"}                                               \
  }

AtomicOpcodes opcodes_of(program::AtomicOp op) {
  using enum program::AtomicOp;
  switch (op) {
    case exchange: return CLSCOPE_ATOMIC("XCHG");
    case add: return CLSCOPE_ATOMIC("ADD");
    case sub: return CLSCOPE_ATOMIC("SUB");
    case bit_and: return CLSCOPE_ATOMIC("AND");
    case bit_or: return CLSCOPE_ATOMIC("OR");
    case bit_xor: return CLSCOPE_ATOMIC("XOR");
    case smin: return CLSCOPE_ATOMIC("MIN_INT");
    case smax: return CLSCOPE_ATOMIC("MAX_INT");
    case umin: return CLSCOPE_ATOMIC("MIN_UINT");
    case umax: return CLSCOPE_ATOMIC("MAX_UINT");
    // The chip has no nand and no float atomics. frontend/swap_loops.h has removed them.
    case nand:
    case fadd:
    case fsub:
    case fmin:
    case fmax: throw program::BuildError("this card has no such atomic operation");
    case compare_exchange: break;
  }
  return CLSCOPE_ATOMIC("CMPXCHG");
}

std::string_view atomic_name(program::AtomicOp op, AccessRoute::Kind where, bool returns) {
  const AtomicOpcodes opcodes = opcodes_of(op);
  if (where == AccessRoute::Kind::lds) return opcodes.lds[returns];
  return where == AccessRoute::Kind::gds ? opcodes.gds[returns] : opcodes.global[returns];
}

class AccessLowering {
 public:
  AccessLowering(VliwBuilder& b, std::uint32_t id, const program::Access& access,
                 const AccessRoute& route)
      : b_(b),
        id_(id),
        access_(access),
        route_(route),
        bytes_(access.element_bytes * access.count) {
    const bool packs = bytes_ % 4 == 0 && access.alignment >= 4;
    word_bytes_ = access.element_bytes >= 4 || packs ? 4 : access.element_bytes;
    if (is_narrow_store(access)) word_bytes_ = std::min<unsigned>(word_bytes_, access.alignment);
  }

  std::vector<DwordPair> load(Operand address) {
    Dwords words;
    for (unsigned offset = 0; offset < bytes_; offset += piece_bytes()) {
      read(address, offset, std::min(piece_bytes(), bytes_ - offset), words);
    }
    std::vector<DwordPair> values;
    const unsigned size = access_.element_bytes;
    for (unsigned at = 0; at < bytes_; at += size) {
      const Operand word = words[at / word_bytes_];
      if (size == 8) {
        values.push_back({word, words[at / 4 + 1]});
      } else {
        values.push_back(
            {size == word_bytes_ ? word : b_.field(word, at % 4 * 8, size * 8, false)});
      }
    }
    return values;
  }

  void store(Operand address, std::span<const DwordPair> values) {
    Dwords words(bytes_ / word_bytes_);
    for (unsigned i = 0; i < values.size(); ++i) {
      const unsigned at = i * access_.element_bytes;
      if (word_bytes_ < std::min<unsigned>(access_.element_bytes, 4)) {
        split(values[i],
              std::span(words).subspan(at / word_bytes_, access_.element_bytes / word_bytes_));
        continue;
      }
      Operand& word = words[at / word_bytes_];
      word =
          b_.without_modifiers(b_.bit_or(word, b_.shl(values[i].low, lit(at % word_bytes_ * 8))));
      if (access_.element_bytes == 8) words[at / 4 + 1] = b_.without_modifiers(values[i].high);
    }
    for (unsigned offset = 0; offset < bytes_; offset += piece_bytes()) {
      const unsigned bytes = std::min(piece_bytes(), bytes_ - offset);
      write(address, offset, bytes,
            std::span(words).subspan(offset / word_bytes_, bytes / word_bytes_));
    }
  }

  DwordPair atomic(Operand address, std::span<const DwordPair> values, bool returns) {
    if (route_.kind == AccessRoute::Kind::gds) {
      Dwords words;
      for (const DwordPair& value : values) words.push_back(b_.without_modifiers(value.low));
      return {
          use_gds(atomic_name(access_.atomic, route_.kind, returns), address, 0, words, returns)};
    }
    const bool in_lds = route_.kind == AccessRoute::Kind::lds;
    Operation operation = make(in_lds ? Operation::Kind::alu : Operation::Kind::store,
                               atomic_name(access_.atomic, route_.kind, returns), 0, bytes_);
    operation.memory.returns_value = returns;
    operation.operands.push_back(in_lds ? address : b_.lshr(address, lit(2)));
    for (const DwordPair& value : values) {
      operation.operands.push_back(b_.without_modifiers(value.low));
      if (bytes_ == 8 && !in_lds) operation.operands.push_back(b_.without_modifiers(value.high));
    }
    if (in_lds && operation.operands.size() == 3)
      operation.operands[2] = b_.float_op("MOV", {operation.operands[2]});
    // Global memory is written through a random access target (RAT), which takes the address in one
    // GPR and the data in another.
    if (!in_lds) operation.grouped_from = 1;
    Dwords words;
    if (in_lds) {
      through_queue(std::move(operation), returns ? 1 : 0, words);
    } else {
      b_.append(std::move(operation));
      if (returns) {
        // The old value comes back through a buffer, which a fetch then reads.
        Operation fetch = make(Operation::Kind::fetch, "VFETCH_RETURN", 0, 0);
        fetch.memory = {};
        fetch.has_effect = false;
        into_registers(std::move(fetch), bytes_ / 4, words);
      }
    }
    words.resize(2);
    return {words[0], words[1]};
  }

  std::vector<DwordPair> image(Op op, std::span<const DwordPair> in) {
    const bool stores = op == Op::image_store;
    Operation operation = make(stores ? Operation::Kind::store : Operation::Kind::fetch,
                               stores                   ? "RAT_STORE_TYPED"
                               : op == Op::image_sample ? "SAMPLE"
                                                        : "LD",
                               0, 16);
    // Coordinates that are zero come from the swizzle, and take no channel.
    std::size_t last = 3;
    while (last > 1 && in[last].low.is(0)) --last;
    for (const DwordPair& each : in.subspan(1, last))
      operation.operands.push_back(b_.without_modifiers(each.low));
    operation.grouped_from = 0;
    if (access_.object != kNone) operation.resource = route_.index;
    if (op == Op::image_sample && !in[4].low.is_vreg()) operation.sampler = in[4].low;
    if (stores) {
      operation.grouped_from = last;
      for (const DwordPair& each : in.subspan(4))
        operation.operands.push_back(b_.without_modifiers(each.low));
      b_.append(std::move(operation));
      return {};
    }
    Dwords words;
    into_registers(std::move(operation), 4, words);
    return {{words[0]}, {words[1]}, {words[2]}, {words[3]}};
  }

 private:
  // A store can address only whole dwords, so an unaligned element is written in parts.
  void split(DwordPair element, std::span<Operand> parts) {
    for (unsigned at = 0; Operand& part : parts) {
      part = b_.field(at < 4 ? element.low : element.high, at % 4 * 8, word_bytes_ * 8, false);
      at += word_bytes_;
    }
  }

  // The most bytes that one operation moves on this route.
  unsigned piece_bytes() const {
    if (word_bytes_ < 4) return word_bytes_;
    if (route_.kind == AccessRoute::Kind::gds) return 4;
    if (route_.kind == AccessRoute::Kind::lds) return 8;
    if (route_.kind == AccessRoute::Kind::registers && array().channels != kAnyChannel) return 4;
    return 16;
  }
  const IndexedArray& array() const { return b_.code().arrays[route_.index]; }

  Operation make(Operation::Kind kind, std::string_view opcode, unsigned offset,
                 unsigned bytes) const {
    const bool writes = access_.kind != AccessKind::load || access_.is_volatile;
    const bool in_lds = route_.kind == AccessRoute::Kind::lds;
    const std::uint32_t chain = in_lds                                      ? kLdsChain
                                : route_.kind == AccessRoute::Kind::scratch ? kScratchChain
                                                                            : kGlobalChain;
    return {.kind = kind,
            .slots = SlotDemand::vector,
            .has_effect = writes,
            .writes_chain = writes,
            .chain = route_.is_read_only ? 0 : chain,
            .opcode = opcode,
            .memory = {.source = program::AddressSource::accesses,
                       .kind = access_.kind,
                       .returns_value = access_.kind == AccessKind::load,
                       .path = route_.path,
                       .bytes = static_cast<std::uint16_t>(bytes),
                       .parts = {{id_, static_cast<std::uint16_t>(offset),
                                  static_cast<std::uint16_t>(bytes)}}},
            .narrow_bytes = static_cast<std::uint8_t>(bytes < 4 ? bytes : 0)};
  }

  // Appends a fetch with `count` new results, and adds them to `words`.
  void into_registers(Operation operation, unsigned count, Dwords& words) {
    for (unsigned i = 0; i < count; ++i) {
      operation.results.push_back(b_.code().add_vreg());
      words.push_back(Operand::vreg(operation.results.back()));
    }
    b_.append(std::move(operation));
  }

  // GDS operations go in clauses as fetches do, and take their operands from one GPR.
  Operand use_gds(std::string_view opcode, Operand address, unsigned offset,
                  std::span<const Operand> words, bool returns) {
    Operation operation = make(Operation::Kind::fetch, opcode, offset, word_bytes_);
    operation.chain = kGdsChain;
    operation.memory.returns_value = returns;
    operation.operands = {b_.add(address, lit(offset))};
    operation.operands.insert(operation.operands.end(), words.begin(), words.end());
    operation.grouped_from = 0;
    Dwords results;
    into_registers(std::move(operation), returns ? 1 : 0, results);
    return returns ? results[0] : Operand{};
  }

  // An LDS operation leaves its results in the output queues OQA and OQB, and a MOV pops each.
  void through_queue(Operation operation, unsigned count, Dwords& words) {
    for (unsigned i = 0; i < count; ++i) {
      operation.results.push_back(b_.code().add_vreg({.kind = VirtualRegister::Kind::queue}));
    }
    const SmallVector<VregId, 2> queues = operation.results;
    b_.append(std::move(operation));
    for (const VregId queue : queues) words.push_back(b_.float_op("MOV", {Operand::vreg(queue)}));
  }

  // Moves between `words` and the array's registers, loading the address register if need be.
  void move_indexed(Operand address, unsigned offset, std::span<Operand> words, bool stores) {
    VliwCode& code = b_.code();
    const bool whole = array().channels == kAnyChannel;
    const unsigned shift = whole ? 4 : 2;
    VregId index = kNone;
    if (!route_.offset) {
      Operation load{.slots = SlotDemand::vector,
                     .writes_chain = true,
                     .chain = kArrayChain,
                     .opcode = "MOVA_INT",
                     .operands = {b_.lshr(b_.sub(address, lit(route_.base)), lit(shift))}};
      index = code.add_vreg({.kind = VirtualRegister::Kind::queue, .name = "AR.x"});
      load.results = {index};
      for (const Operand word : words) {
        if (stores && word.is_vreg()) load.waits_for.push_back(word.value);
      }
      b_.append(std::move(load));
    }
    for (unsigned i = 0; i < words.size(); ++i) {
      const VregId element = code.add_vreg(
          {.kind = VirtualRegister::Kind::element,
           .channels = whole ? static_cast<std::uint8_t>(1 << i) : array().channels,
           .is_relative = !route_.offset,
           .fixed_register = array().first + ((route_.offset.value_or(0) + offset) >> shift)});
      if (!stores) words[i] = Operand::vreg(code.add_vreg());
      Operation move = stores ? make_move(element, words[i], {})
                              : make_move(words[i].value, Operand::vreg(element), {});
      move.has_effect = move.writes_chain = stores;
      move.chain = kArrayChain;
      if (index != kNone) move.waits_for = {index};
      b_.append(std::move(move));
    }
  }

  void read(Operand address, unsigned offset, unsigned bytes, Dwords& words) {
    const unsigned count = bytes / word_bytes_;
    if (route_.kind == AccessRoute::Kind::constant_cache) {
      for (unsigned i = 0; i < count; ++i) {
        words.push_back(
            Operand::constant(route_.index, (route_.offset.value_or(0) + offset) / 4 + i));
      }
    } else if (route_.kind == AccessRoute::Kind::gds) {
      words.push_back(use_gds("GDS_READ_RET", address, offset, {}, true));
    } else if (route_.kind == AccessRoute::Kind::registers) {
      words.resize(words.size() + count);
      move_indexed(address, offset, std::span(words).last(count), false);
    } else if (route_.kind == AccessRoute::Kind::lds) {
      Operation operation = make(Operation::Kind::alu,
                                 bytes == 8   ? "LDS_READ2_RET"
                                 : bytes == 4 ? "LDS_READ_RET"
                                 : bytes == 2 ? "LDS_USHORT_READ_RET"
                                              : "LDS_UBYTE_READ_RET",
                                 offset, bytes);
      for (unsigned i = 0; i < count; ++i)
        operation.operands.push_back(b_.add(address, lit(offset + 4 * i)));
      through_queue(std::move(operation), count, words);
    } else {
      const std::string_view opcode = route_.kind == AccessRoute::Kind::scratch ? "READ_SCRATCH"
                                      : route_.path == MemoryPath::cached       ? "VFETCH"
                                      : route_.path == MemoryPath::complete     ? "VFETCH_COMPLETE"
                                                                                : "VFETCH_UNCACHED";
      Operation operation = make(Operation::Kind::fetch, opcode, offset, bytes);
      operation.address_offset = offset;
      // A fetch has a 16-bit offset field, so a constant that was added to the address moves there.
      if (const Operation* sum = b_.definition(address);
          sum != nullptr && sum->opcode == "ADD_INT" && sum->operands[1].is_literal() &&
          sum->operands[1].value < 0xff00) {
        operation.address_offset += sum->operands[1].value;
        address = sum->operands[0];
      }
      operation.operands = {address.is_vreg() ? address : b_.float_op("MOV", {address})};
      into_registers(std::move(operation), count, words);
    }
  }

  void write(Operand address, unsigned offset, unsigned bytes, std::span<Operand> words) {
    if (route_.kind == AccessRoute::Kind::registers) {
      move_indexed(address, offset, words, true);
      return;
    }
    if (route_.kind == AccessRoute::Kind::gds) {
      use_gds("GDS_WRITE", address, offset, words, false);
      return;
    }
    address = b_.add(address, lit(offset));
    Operation operation;
    if (route_.kind == AccessRoute::Kind::lds) {
      operation = make(Operation::Kind::alu,
                       bytes == 8   ? "LDS_WRITE_REL"
                       : bytes == 4 ? "LDS_WRITE"
                       : bytes == 2 ? "LDS_SHORT_WRITE"
                                    : "LDS_BYTE_WRITE",
                       offset, bytes);
      operation.operands = {address};
      if (words.size() == 2 && words[1].is_constant()) words[1] = b_.float_op("MOV", {words[1]});
    } else {
      const std::string_view opcode = route_.kind == AccessRoute::Kind::scratch ? "WRITE_SCRATCH"
                                      : bytes < 4                               ? "RAT_MSKOR"
                                      : route_.path == MemoryPath::complete ? "RAT_STORE_DWORD"
                                                                            : "RAT_STORE_CACHELESS";
      operation = make(Operation::Kind::store, opcode, offset, bytes);
      operation.operands = {b_.lshr(address, lit(2))};
      operation.grouped_from = 1;
      if (bytes < 4) {
        // Part of a dword is written as a shifted value and a mask.
        const Operand shift = b_.shl(b_.bit_and(address, lit(3)), lit(3));
        operation.operands.push_back(b_.shl(words[0], shift));
        operation.operands.push_back(b_.shl(lit((1U << bytes * 8) - 1), shift));
        words = {};
      }
    }
    operation.operands.insert(operation.operands.end(), words.begin(), words.end());
    b_.append(std::move(operation));
  }

  VliwBuilder& b_;
  std::uint32_t id_;
  const program::Access& access_;
  const AccessRoute& route_;
  unsigned bytes_;
  // The bytes that one virtual register holds: 4, or fewer if narrow elements cannot be packed.
  unsigned word_bytes_;
};

}  // namespace

std::vector<DwordPair> lower_access(VliwBuilder& b, const program::Instruction& instruction,
                                    const program::Access& access, const AccessRoute& route,
                                    std::span<const DwordPair> in, bool result_is_used) {
  AccessLowering lowering(b, instruction.immediate, access, route);
  Operand address = b.without_modifiers(in[0].low);
  if (route.kind == AccessRoute::Kind::scratch) address = b.sub(address, lit(route.base));
  switch (instruction.op) {
    case Op::load: return lowering.load(address);
    case Op::store: lowering.store(address, in.subspan(1)); return {};
    case Op::atomic: return {lowering.atomic(address, in.subspan(1), result_is_used)};
    default: return lowering.image(instruction.op, in);
  }
}

}  // namespace clscope::frontend::vliw
