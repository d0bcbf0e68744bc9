// Appends operations to a block, for instruction selection. It knows which slots each takes on this
// chip, folds constants, reuses common subexpressions, and expands the operations that the chip
// lacks.
#pragma once

#include <array>
#include <initializer_list>
#include <map>

#include "frontend/vliw/code.h"
#include "program/vliw_rules.h"

namespace clscope::frontend::vliw {

class VliwBuilder {
 public:
  using OperandList = std::initializer_list<Operand>;

  VliwBuilder(VliwCode& code, const program::VliwRules& rules) : code_(code), rules_(rules) {}

  const program::VliwRules& rules() const { return rules_; }
  VliwCode& code() { return code_; }
  void start_block(program::BlockId block);
  void set_site(program::SiteId site) { site_ = site; }

  void append(Operation operation);
  // The ALU operation of this block that computes the operand, or null. The pointer is valid until
  // the next append.
  const Operation* definition(Operand operand) const;

  // Each of these appends one ALU operation and returns its result. Only float operations take
  // input modifiers, so int_op applies any with a MOV first.
  Operand int_op(std::string_view opcode, OperandList operands, SlotDemand slots = SlotDemand::any);
  Operand float_op(std::string_view opcode, OperandList operands,
                   SlotDemand slots = SlotDemand::any);
  Operand transcendental(std::string_view opcode, Operand operand);
  // A 32-bit integer multiply, in whichever slots this chip does it.
  Operand multiply(std::string_view opcode, Operand a, Operand b);
  Operand convert(std::string_view opcode, Operand operand, bool in_vector_slots);
  DwordPair fp64(std::string_view opcode, std::initializer_list<DwordPair> operands,
                 SlotDemand slots, unsigned results = 2);
  // Applies the operand's input modifiers with a MOV, if it has any.
  Operand without_modifiers(Operand operand);

  Operand add(Operand a, Operand b);
  Operand sub(Operand a, Operand b);
  Operand mul(Operand a, Operand b);
  Operand mul_high(Operand a, Operand b);
  Operand bit_and(Operand a, Operand b);
  Operand bit_or(Operand a, Operand b);
  Operand bit_xor(Operand a, Operand b);
  Operand shl(Operand a, Operand count);
  Operand lshr(Operand a, Operand count);
  Operand ashr(Operand a, Operand count);
  Operand funnel_right(Operand high, Operand low, Operand count);
  // Extracts a bit field.
  Operand field(Operand a, unsigned offset, unsigned width, bool is_signed);
  Operand carry(Operand a, Operand b);
  Operand borrow(Operand a, Operand b);
  // A condition is all ones for true, and zero for false.
  Operand equal(Operand a, Operand b);
  Operand unsigned_greater(Operand a, Operand b);
  Operand select(Operand condition, Operand if_true, Operand if_false);
  DwordPair select(Operand condition, DwordPair if_true, DwordPair if_false);

 private:
  Operand alu(std::string_view opcode, SmallVector<Operand, 3> operands, SlotDemand slots,
              bool needs_t_unit);
  void fit_constant_ports(SmallVector<Operand, 3>& operands);

  VliwCode& code_;
  const program::VliwRules& rules_;
  std::vector<Operation>* operations_ = nullptr;
  program::SiteId site_ = program::SiteId::none;
  VregId first_of_block_ = 0;
  std::vector<std::uint32_t> operation_of_;  // By VregId.
  // The results of this block's ALU operations, by opcode and operands.
  std::map<std::pair<std::string_view, std::array<Operand, 3>>, Operand> known_;
};

inline Operand lit(std::uint32_t bits) { return Operand::literal(bits); }

// These change a literal's bits, and give any other operand an input modifier.
Operand negated(Operand operand);
Operand absolute(Operand operand);

}  // namespace clscope::frontend::vliw
