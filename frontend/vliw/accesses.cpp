#include "frontend/vliw/accesses.h"

#include <algorithm>
#include <bit>

namespace clscope::frontend::vliw {
namespace {

using program::AccessKind;
using program::MemoryPath;
using program::Op;
using Words = std::vector<Operand>;

#define CLSCOPE_ATOMIC_NAMES(prefix, suffix)                                   \
  {prefix "XCHG" suffix,    prefix "CMPXCHG" suffix,  prefix "ADD" suffix,     \
   prefix "SUB" suffix,     prefix "AND" suffix,      prefix "OR" suffix,      \
   prefix "XOR" suffix,     prefix "CMPXCHG" suffix,  prefix "MIN_INT" suffix, \
   prefix "MAX_INT" suffix, prefix "MIN_UINT" suffix, prefix "MAX_UINT" suffix}

// The chip has no nand and no float atomics: their loops are built on compare-and-swap.
std::string_view atomic_name(program::AtomicOp op, Route::Kind where, bool returns) {
  using Names = std::array<std::string_view, 12>;
  static constexpr std::array<Names, 6> kNames = {Names CLSCOPE_ATOMIC_NAMES("RAT_ATOMIC_", ""),
                                                  Names CLSCOPE_ATOMIC_NAMES("RAT_ATOMIC_", "_RTN"),
                                                  Names CLSCOPE_ATOMIC_NAMES("LDS_", ""),
                                                  Names CLSCOPE_ATOMIC_NAMES("LDS_", "_RET"),
                                                  Names CLSCOPE_ATOMIC_NAMES("GDS_", ""),
                                                  Names CLSCOPE_ATOMIC_NAMES("GDS_", "_RET")};
  const Names& names = kNames[(where == Route::Kind::lds   ? 2
                               : where == Route::Kind::gds ? 4
                                                           : 0) +
                              (returns ? 1 : 0)];
  const auto index = static_cast<std::size_t>(op);
  return names[index < names.size() ? index : 1];
}

class AccessLowering {
 public:
  AccessLowering(Builder& b, std::uint32_t id, const program::Access& access, const Route& route)
      : b_(b),
        id_(id),
        access_(access),
        route_(route),
        bytes_(access.element_bytes * access.count) {
    const bool packs = bytes_ % 4 == 0 && access.alignment >= 4;
    word_bytes_ = access.element_bytes >= 4 || packs ? 4 : access.element_bytes;
  }

  std::vector<Halves> load(Operand address) {
    Words words;
    for (unsigned offset = 0; offset < bytes_; offset += piece_bytes()) {
      read(address, offset, std::min(piece_bytes(), bytes_ - offset), words);
    }
    std::vector<Halves> values;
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

  void store(Operand address, std::span<const Halves> values) {
    Words words(bytes_ / word_bytes_);
    for (unsigned i = 0; i < values.size(); ++i) {
      const unsigned at = i * access_.element_bytes;
      Operand& word = words[at / word_bytes_];
      word = b_.plain(b_.bit_or(word, b_.shl(values[i].low, lit(at % word_bytes_ * 8))));
      if (access_.element_bytes == 8) words[at / 4 + 1] = b_.plain(values[i].high);
    }
    for (unsigned offset = 0; offset < bytes_; offset += piece_bytes()) {
      const unsigned bytes = std::min(piece_bytes(), bytes_ - offset);
      write(address, offset, bytes,
            std::span(words).subspan(offset / word_bytes_, bytes / word_bytes_));
    }
  }

  Halves atomic(Operand address, std::span<const Halves> values, bool returns) {
    if (route_.kind == Route::Kind::gds) {
      Words words;
      for (const Halves& value : values) words.push_back(b_.plain(value.low));
      return {
          use_gds(atomic_name(access_.atomic, route_.kind, returns), address, 0, words, returns)};
    }
    const bool in_lds = route_.kind == Route::Kind::lds;
    Node node = make(in_lds ? Node::Kind::alu : Node::Kind::store,
                     atomic_name(access_.atomic, route_.kind, returns), 0, bytes_);
    node.memory.returns_value = returns;
    node.operands.push_back(in_lds ? address : b_.lshr(address, lit(2)));
    for (const Halves& value : values) {
      node.operands.push_back(b_.plain(value.low));
      if (bytes_ == 8 && !in_lds) node.operands.push_back(b_.plain(value.high));
    }
    if (in_lds && node.operands.size() == 3) node.operands[2] = b_.real("MOV", {node.operands[2]});
    if (!in_lds) node.grouped_from = 1;
    Words words;
    if (in_lds) {
      through_queue(std::move(node), returns ? 1 : 0, words);
    } else {
      b_.append(std::move(node));
      if (returns) {
        // The old value comes back through a buffer, which a fetch then reads.
        Node fetch = make(Node::Kind::fetch, "VFETCH_RETURN", 0, 0);
        fetch.memory = {};
        fetch.has_effect = false;
        into_registers(std::move(fetch), bytes_ / 4, words);
      }
    }
    words.resize(2);
    return {words[0], words[1]};
  }

  std::vector<Halves> image(Op op, std::span<const Halves> in) {
    const bool stores = op == Op::image_store;
    Node node = make(stores ? Node::Kind::store : Node::Kind::fetch,
                     stores                   ? "RAT_STORE_TYPED"
                     : op == Op::image_sample ? "SAMPLE"
                                              : "LD",
                     0, 16);
    // Coordinates that are zero come from the swizzle, and take no channel.
    std::size_t last = 3;
    while (last > 1 && in[last].low.is(0)) --last;
    for (const Halves& each : in.subspan(1, last)) node.operands.push_back(b_.plain(each.low));
    node.grouped_from = 0;
    if (stores) {
      node.grouped_from = last;
      for (const Halves& each : in.subspan(4)) node.operands.push_back(b_.plain(each.low));
      b_.append(std::move(node));
      return {};
    }
    Words words;
    into_registers(std::move(node), 4, words);
    return {{words[0]}, {words[1]}, {words[2]}, {words[3]}};
  }

 private:
  unsigned piece_bytes() const {
    if (word_bytes_ < 4) return word_bytes_;
    if (route_.kind == Route::Kind::gds) return 4;
    if (route_.kind == Route::Kind::lds) return 8;
    if (route_.kind == Route::Kind::registers && array().channels != kAnyChannel) return 4;
    return 16;
  }
  const IndexedArray& array() const { return b_.code().arrays[route_.index]; }

  Node make(Node::Kind kind, std::string_view opcode, unsigned offset, unsigned bytes) const {
    const bool writes = access_.kind != AccessKind::load || access_.is_volatile;
    const bool in_lds = route_.kind == Route::Kind::lds;
    const std::uint32_t order = in_lds                                ? kLdsOrder
                                : route_.kind == Route::Kind::scratch ? kScratchOrder
                                                                      : kGlobalOrder;
    return {.kind = kind,
            .slots = Slots::vector,
            .has_effect = writes,
            .order_writes = writes,
            .order = route_.is_read_only ? 0 : order,
            .opcode = opcode,
            .memory = {.source = program::AddressSource::accesses,
                       .kind = access_.kind,
                       .returns_value = access_.kind == AccessKind::load,
                       .path = route_.path,
                       .bytes = static_cast<std::uint16_t>(bytes),
                       .offset = offset,
                       .accesses = {id_}}};
  }

  void into_registers(Node node, unsigned count, Words& words) {
    for (unsigned i = 0; i < count; ++i) {
      node.results.push_back(b_.code().add_temp());
      words.push_back(Operand::temp(node.results.back()));
    }
    b_.append(std::move(node));
  }

  // GDS operations stand in clauses like fetches, and take their operands from one register.
  Operand use_gds(std::string_view opcode, Operand address, unsigned offset,
                  std::span<const Operand> words, bool returns) {
    Node node = make(Node::Kind::fetch, opcode, offset, word_bytes_);
    node.order = kGdsOrder;
    node.memory.returns_value = returns;
    node.operands = {b_.add(address, lit(offset))};
    node.operands.insert(node.operands.end(), words.begin(), words.end());
    node.grouped_from = 0;
    Words results;
    into_registers(std::move(node), returns ? 1 : 0, results);
    return returns ? results[0] : Operand{};
  }

  // An LDS operation leaves its results in the output queues, and a move pops each.
  void through_queue(Node node, unsigned count, Words& words) {
    for (unsigned i = 0; i < count; ++i) {
      node.results.push_back(
          b_.code().add_temp({.kind = Temp::Kind::queue, .name = i == 0 ? "OQA" : "OQB"}));
    }
    const Few<TempId, 2> queues = node.results;
    b_.append(std::move(node));
    for (const TempId queue : queues) words.push_back(b_.real("MOV", {Operand::temp(queue)}));
  }

  // Moves between `words` and the array's registers, loading the address register if need be.
  void move_indexed(Operand address, unsigned offset, std::span<Operand> words, bool stores) {
    Code& code = b_.code();
    const bool whole = array().channels == kAnyChannel;
    const unsigned shift = whole ? 4 : 2;
    TempId index = kNone;
    if (!route_.offset) {
      Node load{.slots = Slots::vector,
                .order_writes = true,
                .order = kArrayOrder,
                .opcode = "MOVA_INT",
                .operands = {b_.lshr(b_.sub(address, lit(route_.base)), lit(shift))}};
      index = code.add_temp({.kind = Temp::Kind::queue, .name = "AR.x"});
      load.results = {index};
      for (const Operand word : words) {
        if (stores && word.is_temp()) load.waits_for.push_back(word.value);
      }
      b_.append(std::move(load));
    }
    for (unsigned i = 0; i < words.size(); ++i) {
      const TempId element = code.add_temp(
          {.kind = Temp::Kind::element,
           .channels = whole ? static_cast<std::uint8_t>(1 << i) : array().channels,
           .is_relative = !route_.offset,
           .fixed_register = array().first + ((route_.offset.value_or(0) + offset) >> shift)});
      if (!stores) words[i] = Operand::temp(code.add_temp());
      Node move = stores ? move_node(element, words[i], 0)
                         : move_node(words[i].value, Operand::temp(element), 0);
      move.has_effect = move.order_writes = stores;
      move.order = kArrayOrder;
      if (index != kNone) move.waits_for = {index};
      b_.append(std::move(move));
    }
  }

  void read(Operand address, unsigned offset, unsigned bytes, Words& words) {
    const unsigned count = bytes / word_bytes_;
    if (route_.kind == Route::Kind::constant_cache) {
      for (unsigned i = 0; i < count; ++i) {
        words.push_back(
            Operand::constant(route_.index, (route_.offset.value_or(0) + offset) / 4 + i));
      }
    } else if (route_.kind == Route::Kind::gds) {
      words.push_back(use_gds("GDS_READ_RET", address, offset, {}, true));
    } else if (route_.kind == Route::Kind::registers) {
      words.resize(words.size() + count);
      move_indexed(address, offset, std::span(words).last(count), false);
    } else if (route_.kind == Route::Kind::lds) {
      Node node = make(Node::Kind::alu,
                       bytes == 8   ? "LDS_READ2_RET"
                       : bytes == 4 ? "LDS_READ_RET"
                       : bytes == 2 ? "LDS_USHORT_READ_RET"
                                    : "LDS_UBYTE_READ_RET",
                       offset, bytes);
      for (unsigned i = 0; i < count; ++i)
        node.operands.push_back(b_.add(address, lit(offset + 4 * i)));
      through_queue(std::move(node), count, words);
    } else {
      const std::string_view opcode = route_.kind == Route::Kind::scratch   ? "READ_SCRATCH"
                                      : route_.path == MemoryPath::cached   ? "VFETCH"
                                      : route_.path == MemoryPath::complete ? "VFETCH_COMPLETE"
                                                                            : "VFETCH_UNCACHED";
      Node node = make(Node::Kind::fetch, opcode, offset, bytes);
      node.address_offset = offset;
      if (const Node* sum = b_.definition(address); sum != nullptr && sum->opcode == "ADD_INT" &&
                                                    sum->operands[1].is_literal() &&
                                                    sum->operands[1].value < 0xff00) {
        node.address_offset += sum->operands[1].value;
        address = sum->operands[0];
      }
      node.operands = {address.is_temp() ? address : b_.real("MOV", {address})};
      into_registers(std::move(node), count, words);
    }
  }

  void write(Operand address, unsigned offset, unsigned bytes, std::span<Operand> words) {
    if (route_.kind == Route::Kind::registers) {
      move_indexed(address, offset, words, true);
      return;
    }
    if (route_.kind == Route::Kind::gds) {
      use_gds("GDS_WRITE", address, offset, words, false);
      return;
    }
    address = b_.add(address, lit(offset));
    Node node;
    if (route_.kind == Route::Kind::lds) {
      node = make(Node::Kind::alu,
                  bytes == 8   ? "LDS_WRITE_REL"
                  : bytes == 4 ? "LDS_WRITE"
                  : bytes == 2 ? "LDS_SHORT_WRITE"
                               : "LDS_BYTE_WRITE",
                  offset, bytes);
      node.operands = {address};
      if (words.size() == 2 && words[1].is_constant()) words[1] = b_.real("MOV", {words[1]});
    } else {
      const std::string_view opcode = route_.kind == Route::Kind::scratch   ? "WRITE_SCRATCH"
                                      : bytes < 4                           ? "RAT_MSKOR"
                                      : route_.path == MemoryPath::complete ? "RAT_STORE_DWORD"
                                                                            : "RAT_STORE_CACHELESS";
      node = make(Node::Kind::store, opcode, offset, bytes);
      node.operands = {b_.lshr(address, lit(2))};
      node.grouped_from = 1;
      if (bytes < 4) {
        // Part of a dword is written as a shifted value and a mask.
        const Operand shift = b_.shl(b_.bit_and(address, lit(3)), lit(3));
        node.operands.push_back(b_.shl(words[0], shift));
        node.operands.push_back(b_.shl(lit((1U << bytes * 8) - 1), shift));
        words = {};
      }
    }
    node.operands.insert(node.operands.end(), words.begin(), words.end());
    b_.append(std::move(node));
  }

  Builder& b_;
  std::uint32_t id_;
  const program::Access& access_;
  const Route& route_;
  unsigned bytes_;
  unsigned word_bytes_;  // That one register holds.
};

}  // namespace

std::vector<Halves> lower_access(Builder& b, const program::Instruction& instruction,
                                 const program::Access& access, const Route& route,
                                 std::span<const Halves> in, bool result_is_used) {
  AccessLowering lowering(b, instruction.immediate, access, route);
  const Operand address = b.plain(in[0].low);
  switch (instruction.op) {
    case Op::load: return lowering.load(address);
    case Op::store: lowering.store(address, in.subspan(1)); return {};
    case Op::atomic: return {lowering.atomic(address, in.subspan(1), result_is_used)};
    default: return lowering.image(instruction.op, in);
  }
}

}  // namespace clscope::frontend::vliw
