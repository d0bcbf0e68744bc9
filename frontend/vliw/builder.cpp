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

void VliwBuilder::start_block(program::BlockId block) {
  operations_ = &code_.blocks[block].operations;
  first_of_block_ = code_.vregs.size();
  known_.clear();
}

void VliwBuilder::append(Operation operation) {
  operation.site = site_;
  operation_of_.resize(code_.vregs.size(), kNone);
  if (operation.kind == Operation::Kind::alu && operation.chain == 0) {
    for (const VregId result : operation.results) operation_of_[result] = operations_->size();
  }
  operations_->push_back(std::move(operation));
}

const Operation* VliwBuilder::definition(Operand operand) const {
  if (!operand.is_vreg() || operand.is_modified() || operand.value < first_of_block_ ||
      operand.value >= operation_of_.size() || operation_of_[operand.value] == kNone) {
    return nullptr;
  }
  return &(*operations_)[operation_of_[operand.value]];
}

// A bundle has two constant ports, each of which reads the xy or the zw of one constant, and four
// literals. Operands beyond that are moved to registers, so that any one operation fits a bundle.
void VliwBuilder::fit_constant_ports(SmallVector<Operand, 3>& operands) {
  SmallVector<std::uint32_t, 2> halves;
  unsigned literals = 0;
  for (Operand& operand : operands) {
    if (operand.takes_literal() && ++literals > 4)
      operand = alu("MOV", {operand}, SlotDemand::any, false);
    if (!operand.is_constant() || std::ranges::count(halves, operand.value / 2) != 0) continue;
    if (halves.size() == 2) {
      operand = alu("MOV", {operand}, SlotDemand::any, false);
    } else {
      halves.push_back(operand.value / 2);
    }
  }
}

Operand VliwBuilder::alu(std::string_view opcode, SmallVector<Operand, 3> operands,
                         SlotDemand slots, bool needs_t_unit) {
  std::array<Operand, 3> key{};
  std::ranges::copy(operands, key.begin());
  if (const auto found = known_.find({opcode, key}); found != known_.end()) return found->second;
  fit_constant_ports(operands);
  const VregId result = code_.add_vreg();
  append({.slots = slots,
          .needs_t_unit = needs_t_unit,
          .opcode = opcode,
          .operands = std::move(operands),
          .results = {result}});
  return known_[{opcode, key}] = Operand::vreg(result);
}

Operand VliwBuilder::without_modifiers(Operand operand) {
  return operand.is_modified() ? alu("MOV", {operand}, SlotDemand::any, false) : operand;
}

Operand VliwBuilder::int_op(std::string_view opcode, OperandList operands, SlotDemand slots) {
  SmallVector<Operand, 3> list;
  for (const Operand operand : operands) list.push_back(without_modifiers(operand));
  return alu(opcode, list, slots, false);
}

Operand VliwBuilder::float_op(std::string_view opcode, OperandList operands, SlotDemand slots) {
  SmallVector<Operand, 3> list;
  // The three-operand encoding can negate, but has no room for the absolute value.
  for (const Operand operand : operands) {
    list.push_back(operands.size() == 3 && operand.absolute ? without_modifiers(operand) : operand);
  }
  return alu(opcode, list, slots, false);
}

Operand VliwBuilder::transcendental(std::string_view opcode, Operand operand) {
  return alu(opcode, {operand}, rules_.transcendental_slots > 0 ? SlotDemand::t : SlotDemand::three,
             true);
}

Operand VliwBuilder::multiply(std::string_view opcode, Operand a, Operand b) {
  if (rules_.vector_slots_multiply) return int_op(opcode, {a, b});
  return alu(opcode, {without_modifiers(a), without_modifiers(b)},
             rules_.transcendental_slots > 0 ? SlotDemand::t : SlotDemand::four, true);
}

Operand VliwBuilder::convert(std::string_view opcode, Operand operand, bool in_vector_slots) {
  return in_vector_slots ? float_op(opcode, {operand}, SlotDemand::vector)
                         : transcendental(opcode, operand);
}

DwordPair VliwBuilder::fp64(std::string_view opcode, std::initializer_list<DwordPair> operands,
                            SlotDemand slots, unsigned results) {
  Operation operation{.slots = slots, .is_fp64 = true, .opcode = opcode};
  for (const DwordPair& each : operands)
    operation.operands.insert(operation.operands.end(), {each.low, each.high});
  fit_constant_ports(operation.operands);
  for (unsigned i = 0; i < results; ++i) operation.results.push_back(code_.add_vreg());
  const DwordPair value{Operand::vreg(operation.results.front()),
                        Operand::vreg(operation.results.back())};
  append(std::move(operation));
  return value;
}

Operand VliwBuilder::add(Operand a, Operand b) {
  if (both_literal(a, b)) return lit(a.value + b.value);
  if (a.is_literal()) std::swap(a, b);
  if (b.is(0)) return a;
  if (const Operation* inner = definition(a); inner != nullptr && b.is_literal() &&
                                              inner->opcode == "ADD_INT" &&
                                              inner->operands[1].is_literal()) {
    return add(inner->operands[0], lit(inner->operands[1].value + b.value));
  }
  return int_op("ADD_INT", {a, b});
}

Operand VliwBuilder::sub(Operand a, Operand b) {
  return b.is_literal() ? add(a, lit(-b.value)) : int_op("SUB_INT", {a, b});
}

Operand VliwBuilder::mul(Operand a, Operand b) {
  if (both_literal(a, b)) return lit(a.value * b.value);
  if (a.is_literal()) std::swap(a, b);
  if (b.is(0)) return b;
  if (b.is_literal() && std::has_single_bit(b.value)) return shl(a, lit(std::countr_zero(b.value)));
  return multiply("MULLO_INT", a, b);
}

Operand VliwBuilder::mul_high(Operand a, Operand b) {
  if (a.is_literal()) std::swap(a, b);
  if (b.is(0) || b.is(1)) return lit(0);
  if (b.is_literal() && std::has_single_bit(b.value)) {
    return lshr(a, lit(32 - std::countr_zero(b.value)));
  }
  return multiply("MULHI_UINT", a, b);
}

Operand VliwBuilder::bit_and(Operand a, Operand b) {
  if (both_literal(a, b)) return lit(a.value & b.value);
  if (a.is_literal()) std::swap(a, b);
  if (b.is(0)) return b;
  if (b.is(~0U)) return a;
  if (const Operation* shift = definition(a);
      shift != nullptr && rules_.has_bit_operations && shift->opcode == "LSHR_INT" &&
      shift->operands[1].is_literal() && b.is_literal() && std::has_single_bit(b.value + 1)) {
    return int_op("BFE_UINT", {shift->operands[0], shift->operands[1], lit(std::popcount(b.value))},
                  SlotDemand::vector);
  }
  return int_op("AND_INT", {a, b});
}

Operand VliwBuilder::bit_or(Operand a, Operand b) {
  if (both_literal(a, b)) return lit(a.value | b.value);
  if (a.is(0)) return b;
  return b.is(0) ? a : int_op("OR_INT", {a, b});
}

Operand VliwBuilder::bit_xor(Operand a, Operand b) {
  if (both_literal(a, b)) return lit(a.value ^ b.value);
  if (a.is_literal()) std::swap(a, b);
  if (b.is(0)) return a;
  if (b.is(~0U)) return int_op("NOT_INT", {a});
  // ((x ^ y) & mask) ^ y takes x's bits where the mask is set, and y's elsewhere.
  for (const auto& [masked, y] : {std::pair{a, b}, {b, a}}) {
    const Operation* outer = definition(masked);
    if (!rules_.has_bit_operations || outer == nullptr || outer->opcode != "AND_INT") continue;
    for (const unsigned i : {0, 1}) {
      const Operation* inner = definition(outer->operands[i]);
      if (inner == nullptr || inner->opcode != "XOR_INT") continue;
      for (const unsigned j : {0, 1}) {
        if (inner->operands[j] != y) continue;
        return int_op("BFI_INT", {outer->operands[1 - i], inner->operands[1 - j], y},
                      SlotDemand::vector);
      }
    }
  }
  return int_op("XOR_INT", {a, b});
}

Operand VliwBuilder::shl(Operand a, Operand count) {
  if (both_literal(a, count)) return lit(a.value << count.value % 32);
  return count.is(0) || a.is(0) ? a : int_op("LSHL_INT", {a, count});
}

Operand VliwBuilder::lshr(Operand a, Operand count) {
  if (both_literal(a, count)) return lit(a.value >> count.value % 32);
  return count.is(0) || a.is(0) ? a : int_op("LSHR_INT", {a, count});
}

Operand VliwBuilder::ashr(Operand a, Operand count) {
  if (both_literal(a, count)) return lit(static_cast<std::int32_t>(a.value) >> count.value % 32);
  return count.is(0) || a.is(0) ? a : int_op("ASHR_INT", {a, count});
}

Operand VliwBuilder::funnel_right(Operand high, Operand low, Operand count) {
  if (high.is(0) || count.is(0)) return lshr(low, count);
  if (count.is_literal() && (low.is(0) || !rules_.has_bit_operations)) {
    return bit_or(lshr(low, count), shl(high, lit(32 - count.value % 32)));
  }
  if (rules_.has_bit_operations) {
    const Operation* shift = definition(count);
    if (shift != nullptr && shift->opcode == "LSHL_INT" && shift->operands[1].is(3))
      return int_op("BYTE_ALIGN_INT", {high, low, shift->operands[0]}, SlotDemand::vector);
    return int_op("BIT_ALIGN_INT", {high, low, count}, SlotDemand::vector);
  }
  const Operand upper = shl(shl(high, lit(1)), bit_xor(count, lit(~0U)));
  return bit_or(lshr(low, count), upper);
}

Operand VliwBuilder::field(Operand a, unsigned offset, unsigned width, bool is_signed) {
  if (offset + width >= 32) return is_signed ? ashr(a, lit(offset)) : lshr(a, lit(offset));
  if (!is_signed) return bit_and(lshr(a, lit(offset)), lit((1U << width) - 1));
  if (rules_.has_bit_operations)
    return int_op("BFE_INT", {a, lit(offset), lit(width)}, SlotDemand::vector);
  return ashr(shl(a, lit(32 - offset - width)), lit(32 - width));
}

Operand VliwBuilder::carry(Operand a, Operand b) {
  if (a.is(0) || b.is(0)) return lit(0);
  if (rules_.has_bit_operations) return int_op("ADDC_UINT", {a, b});
  return bit_and(unsigned_greater(a, add(a, b)), lit(1));
}

Operand VliwBuilder::borrow(Operand a, Operand b) {
  if (b.is(0)) return b;
  return rules_.has_bit_operations ? int_op("SUBB_UINT", {a, b})
                                   : bit_and(unsigned_greater(b, a), lit(1));
}

Operand VliwBuilder::equal(Operand a, Operand b) {
  if (a == b || both_literal(a, b)) return lit(a == b ? ~0U : 0);
  return int_op("SETE_INT", {a, b});
}

Operand VliwBuilder::unsigned_greater(Operand a, Operand b) {
  if (a == b || a.is(0)) return lit(0);
  return both_literal(a, b) ? lit(a.value > b.value ? ~0U : 0) : int_op("SETGT_UINT", {a, b});
}

Operand VliwBuilder::select(Operand condition, Operand if_true, Operand if_false) {
  if (condition.is_literal()) return condition.is(0) ? if_false : if_true;
  if (if_true == if_false) return if_true;
  if (const Operation* test = definition(condition)) {
    const std::string_view opcode = test->opcode;
    const Operand left = test->operands[0];
    const bool with_zero = test->operands.size() == 2 && test->operands[1].is(0);
    if (opcode == "NOT_INT") return select(left, if_false, if_true);
    if (with_zero && opcode == "SETE_INT") return int_op("CNDE_INT", {left, if_true, if_false});
    if (with_zero && opcode == "SETNE_INT") return int_op("CNDE_INT", {left, if_false, if_true});
    if (with_zero && opcode == "SETGT_INT") return int_op("CNDGT_INT", {left, if_true, if_false});
    if (with_zero && opcode == "SETGT_DX10") return float_op("CNDGT", {left, if_true, if_false});
    if (with_zero && opcode == "SETGE_DX10") return float_op("CNDGE", {left, if_true, if_false});
    if (with_zero && opcode == "SETE_DX10") return float_op("CNDE", {left, if_true, if_false});
    if (left.is(0) && opcode == "SETGT_INT") {
      return int_op("CNDGE_INT", {test->operands[1], if_false, if_true});
    }
  }
  if (if_false.is(0)) return bit_and(condition, if_true);
  return int_op("CNDE_INT", {condition, if_false, if_true});
}

DwordPair VliwBuilder::select(Operand condition, DwordPair if_true, DwordPair if_false) {
  return {select(condition, if_true.low, if_false.low),
          select(condition, if_true.high, if_false.high)};
}

}  // namespace clscope::frontend::vliw
