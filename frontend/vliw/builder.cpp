#include "frontend/vliw/builder.h"

#include <algorithm>
#include <bit>

namespace clscope::frontend::vliw {
namespace {

constexpr std::uint32_t kSign = 0x80000000;

bool both_literal(Operand a, Operand b) { return a.is_literal() && b.is_literal(); }

}  // namespace

Operand negated(Operand operand) {
  if (operand.is_literal()) return lit(operand.value ^ kSign);
  operand.negate = !operand.negate;
  return operand;
}

Operand absolute(Operand operand) {
  if (operand.is_literal()) return lit(operand.value & ~kSign);
  operand.negate = false;
  operand.absolute = true;
  return operand;
}

void Builder::start_block(program::BlockId block) {
  nodes_ = &code_.blocks[block].nodes;
  first_of_block_ = code_.temps.size();
  known_.clear();
}

void Builder::append(Node node) {
  node.line = line_;
  node_of_.resize(code_.temps.size(), kNone);
  if (node.kind == Node::Kind::alu && node.order == 0) {
    for (const TempId result : node.results) node_of_[result] = nodes_->size();
  }
  nodes_->push_back(std::move(node));
}

const Node* Builder::definition(Operand operand) const {
  if (!operand.is_temp() || operand.is_modified() || operand.value < first_of_block_ ||
      operand.value >= node_of_.size() || node_of_[operand.value] == kNone) {
    return nullptr;
  }
  return &(*nodes_)[node_of_[operand.value]];
}

// Every chip has two constant ports and four literals, so any one operation is made to fit those.
void Builder::fit_constant_ports(Few<Operand, 3>& operands) {
  Few<std::uint32_t, 2> halves;
  unsigned literals = 0;
  for (Operand& operand : operands) {
    if (operand.takes_literal() && ++literals > 4)
      operand = alu("MOV", {operand}, Slots::any, false);
    if (!operand.is_constant() || std::ranges::count(halves, operand.value / 2) != 0) continue;
    if (halves.size() == 2) {
      operand = alu("MOV", {operand}, Slots::any, false);
    } else {
      halves.push_back(operand.value / 2);
    }
  }
}

Operand Builder::alu(std::string_view opcode, Few<Operand, 3> operands, Slots slots,
                     bool needs_t_unit) {
  std::array<Operand, 3> key{};
  std::ranges::copy(operands, key.begin());
  if (const auto found = known_.find({opcode, key}); found != known_.end()) return found->second;
  fit_constant_ports(operands);
  const TempId result = code_.add_temp();
  append({.slots = slots,
          .needs_t_unit = needs_t_unit,
          .opcode = opcode,
          .operands = std::move(operands),
          .results = {result}});
  return known_[{opcode, key}] = Operand::temp(result);
}

Operand Builder::plain(Operand operand) {
  return operand.is_modified() ? alu("MOV", {operand}, Slots::any, false) : operand;
}

Operand Builder::integer(std::string_view opcode, Operands operands, Slots slots) {
  Few<Operand, 3> list;
  for (const Operand operand : operands) list.push_back(plain(operand));
  return alu(opcode, list, slots, false);
}

Operand Builder::real(std::string_view opcode, Operands operands, Slots slots) {
  Few<Operand, 3> list;
  // The three-operand encoding can negate, but has no room for the absolute value.
  for (const Operand operand : operands) {
    list.push_back(operands.size() == 3 && operand.absolute ? plain(operand) : operand);
  }
  return alu(opcode, list, slots, false);
}

Operand Builder::transcendental(std::string_view opcode, Operand operand) {
  return alu(opcode, {operand}, rules_.transcendental_slots > 0 ? Slots::t : Slots::three, true);
}

Operand Builder::multiply(std::string_view opcode, Operand a, Operand b) {
  if (rules_.vector_slots_multiply) return integer(opcode, {a, b});
  return alu(opcode, {plain(a), plain(b)}, rules_.transcendental_slots > 0 ? Slots::t : Slots::four,
             true);
}

Operand Builder::convert(std::string_view opcode, Operand operand, bool in_vector_slots) {
  return in_vector_slots ? real(opcode, {operand}, Slots::vector) : transcendental(opcode, operand);
}

Halves Builder::fp64(std::string_view opcode, std::initializer_list<Halves> operands, Slots slots,
                     unsigned results) {
  Node node{.slots = slots, .is_fp64 = true, .opcode = opcode};
  for (const Halves& each : operands)
    node.operands.insert(node.operands.end(), {each.low, each.high});
  fit_constant_ports(node.operands);
  for (unsigned i = 0; i < results; ++i) node.results.push_back(code_.add_temp());
  const Halves value{Operand::temp(node.results.front()), Operand::temp(node.results.back())};
  append(std::move(node));
  return value;
}

Operand Builder::add(Operand a, Operand b) {
  if (both_literal(a, b)) return lit(a.value + b.value);
  if (a.is_literal()) std::swap(a, b);
  if (b.is(0)) return a;
  if (const Node* inner = definition(a); inner != nullptr && b.is_literal() &&
                                         inner->opcode == "ADD_INT" &&
                                         inner->operands[1].is_literal()) {
    return add(inner->operands[0], lit(inner->operands[1].value + b.value));
  }
  return integer("ADD_INT", {a, b});
}

Operand Builder::sub(Operand a, Operand b) {
  return b.is_literal() ? add(a, lit(-b.value)) : integer("SUB_INT", {a, b});
}

Operand Builder::mul(Operand a, Operand b) {
  if (both_literal(a, b)) return lit(a.value * b.value);
  if (a.is_literal()) std::swap(a, b);
  if (b.is(0)) return b;
  if (b.is_literal() && std::has_single_bit(b.value)) return shl(a, lit(std::countr_zero(b.value)));
  return multiply("MULLO_INT", a, b);
}

Operand Builder::mul_high(Operand a, Operand b) {
  if (a.is_literal()) std::swap(a, b);
  if (b.is(0) || b.is(1)) return lit(0);
  if (b.is_literal() && std::has_single_bit(b.value)) {
    return lshr(a, lit(32 - std::countr_zero(b.value)));
  }
  return multiply("MULHI_UINT", a, b);
}

Operand Builder::bit_and(Operand a, Operand b) {
  if (both_literal(a, b)) return lit(a.value & b.value);
  if (a.is_literal()) std::swap(a, b);
  if (b.is(0)) return b;
  if (b.is(~0U)) return a;
  if (const Node* shift = definition(a);
      shift != nullptr && rules_.has_bit_operations && shift->opcode == "LSHR_INT" &&
      shift->operands[1].is_literal() && b.is_literal() && std::has_single_bit(b.value + 1)) {
    return integer("BFE_UINT",
                   {shift->operands[0], shift->operands[1], lit(std::popcount(b.value))},
                   Slots::vector);
  }
  return integer("AND_INT", {a, b});
}

Operand Builder::bit_or(Operand a, Operand b) {
  if (both_literal(a, b)) return lit(a.value | b.value);
  if (a.is(0)) return b;
  return b.is(0) ? a : integer("OR_INT", {a, b});
}

Operand Builder::bit_xor(Operand a, Operand b) {
  if (both_literal(a, b)) return lit(a.value ^ b.value);
  if (a.is_literal()) std::swap(a, b);
  if (b.is(0)) return a;
  if (b.is(~0U)) return integer("NOT_INT", {a});
  // ((x ^ y) & mask) ^ y takes x's bits where the mask is set, and y's elsewhere.
  for (const auto& [masked, y] : {std::pair{a, b}, {b, a}}) {
    const Node* outer = definition(masked);
    if (!rules_.has_bit_operations || outer == nullptr || outer->opcode != "AND_INT") continue;
    for (const unsigned i : {0, 1}) {
      const Node* inner = definition(outer->operands[i]);
      if (inner == nullptr || inner->opcode != "XOR_INT") continue;
      for (const unsigned j : {0, 1}) {
        if (inner->operands[j] != y) continue;
        return integer("BFI_INT", {outer->operands[1 - i], inner->operands[1 - j], y},
                       Slots::vector);
      }
    }
  }
  return integer("XOR_INT", {a, b});
}

Operand Builder::shl(Operand a, Operand count) {
  if (both_literal(a, count)) return lit(a.value << count.value % 32);
  return count.is(0) || a.is(0) ? a : integer("LSHL_INT", {a, count});
}

Operand Builder::lshr(Operand a, Operand count) {
  if (both_literal(a, count)) return lit(a.value >> count.value % 32);
  return count.is(0) || a.is(0) ? a : integer("LSHR_INT", {a, count});
}

Operand Builder::ashr(Operand a, Operand count) {
  if (both_literal(a, count)) return lit(static_cast<std::int32_t>(a.value) >> count.value % 32);
  return count.is(0) || a.is(0) ? a : integer("ASHR_INT", {a, count});
}

Operand Builder::funnel_right(Operand high, Operand low, Operand count) {
  if (high.is(0) || count.is(0)) return lshr(low, count);
  if (count.is_literal() && (low.is(0) || !rules_.has_bit_operations)) {
    return bit_or(lshr(low, count), shl(high, lit(32 - count.value % 32)));
  }
  if (rules_.has_bit_operations) return integer("BIT_ALIGN_INT", {high, low, count}, Slots::vector);
  const Operand upper = shl(shl(high, lit(1)), bit_xor(count, lit(~0U)));
  return bit_or(lshr(low, count), upper);
}

Operand Builder::field(Operand a, unsigned offset, unsigned width, bool is_signed) {
  if (offset + width >= 32) return is_signed ? ashr(a, lit(offset)) : lshr(a, lit(offset));
  if (!is_signed) return bit_and(lshr(a, lit(offset)), lit((1U << width) - 1));
  if (rules_.has_bit_operations)
    return integer("BFE_INT", {a, lit(offset), lit(width)}, Slots::vector);
  return ashr(shl(a, lit(32 - offset - width)), lit(32 - width));
}

Operand Builder::carry(Operand a, Operand b) {
  if (a.is(0) || b.is(0)) return lit(0);
  if (rules_.has_bit_operations) return integer("ADDC_UINT", {a, b});
  return bit_and(above(a, add(a, b)), lit(1));
}

Operand Builder::borrow(Operand a, Operand b) {
  if (b.is(0)) return b;
  return rules_.has_bit_operations ? integer("SUBB_UINT", {a, b}) : bit_and(above(b, a), lit(1));
}

Operand Builder::equal(Operand a, Operand b) {
  if (a == b || both_literal(a, b)) return lit(a == b ? ~0U : 0);
  return integer("SETE_INT", {a, b});
}

Operand Builder::above(Operand a, Operand b) {
  if (a == b || a.is(0)) return lit(0);
  return both_literal(a, b) ? lit(a.value > b.value ? ~0U : 0) : integer("SETGT_UINT", {a, b});
}

Operand Builder::select(Operand condition, Operand if_true, Operand if_false) {
  if (condition.is_literal()) return condition.is(0) ? if_false : if_true;
  if (if_true == if_false) return if_true;
  if (const Node* test = definition(condition)) {
    const std::string_view opcode = test->opcode;
    const Operand left = test->operands[0];
    const bool with_zero = test->operands.size() == 2 && test->operands[1].is(0);
    if (opcode == "NOT_INT") return select(left, if_false, if_true);
    if (with_zero && opcode == "SETE_INT") return integer("CNDE_INT", {left, if_true, if_false});
    if (with_zero && opcode == "SETNE_INT") return integer("CNDE_INT", {left, if_false, if_true});
    if (with_zero && opcode == "SETGT_INT") return integer("CNDGT_INT", {left, if_true, if_false});
    if (with_zero && opcode == "SETGT_DX10") return real("CNDGT", {left, if_true, if_false});
    if (with_zero && opcode == "SETGE_DX10") return real("CNDGE", {left, if_true, if_false});
    if (with_zero && opcode == "SETE_DX10") return real("CNDE", {left, if_true, if_false});
    if (left.is(0) && opcode == "SETGT_INT") {
      return integer("CNDGE_INT", {test->operands[1], if_false, if_true});
    }
  }
  if (if_false.is(0)) return bit_and(condition, if_true);
  return integer("CNDE_INT", {condition, if_false, if_true});
}

Halves Builder::select(Operand condition, Halves if_true, Halves if_false) {
  return {select(condition, if_true.low, if_false.low),
          select(condition, if_true.high, if_false.high)};
}

}  // namespace clscope::frontend::vliw
