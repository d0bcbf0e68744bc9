// Appends ALU operations to a block. It knows which slots each takes on this chip, folds what is
// trivial, and writes out the operations that the chip lacks.
#pragma once

#include <initializer_list>
#include <map>

#include "frontend/vliw/code.h"
#include "program/vliw_rules.h"

namespace clscope::frontend::vliw {

class Builder {
 public:
  using Operands = std::initializer_list<Operand>;

  Builder(Code& code, const program::VliwRules& rules) : code_(code), rules_(rules) {}

  const program::VliwRules& rules() const { return rules_; }
  Code& code() { return code_; }
  void start_block(program::BlockId block);
  void set_line(std::uint32_t line) { line_ = line; }

  void append(Node node);
  // The ALU node of this block that computes the operand, until the next append; or null.
  const Node* definition(Operand operand) const;

  Operand integer(std::string_view opcode, Operands operands, Slots slots = Slots::any);
  Operand real(std::string_view opcode, Operands operands, Slots slots = Slots::any);
  Operand transcendental(std::string_view opcode, Operand operand);
  Operand multiply(std::string_view opcode, Operand a, Operand b);
  Operand convert(std::string_view opcode, Operand operand, bool in_vector_slots);
  Halves fp64(std::string_view opcode, std::initializer_list<Halves> operands, Slots slots,
              unsigned results = 2);
  Operand plain(Operand operand);  // With its sign changes carried out.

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
  Operand field(Operand a, unsigned offset, unsigned width, bool is_signed);
  Operand carry(Operand a, Operand b);
  Operand borrow(Operand a, Operand b);
  // Conditions are all ones or zero.
  Operand equal(Operand a, Operand b);
  Operand above(Operand a, Operand b);  // Unsigned.
  Operand select(Operand condition, Operand if_true, Operand if_false);
  Halves select(Operand condition, Halves if_true, Halves if_false);

 private:
  Operand alu(std::string_view opcode, Few<Operand, 3> operands, Slots slots, bool needs_t_unit);
  void fit_constant_ports(Few<Operand, 3>& operands);

  Code& code_;
  const program::VliwRules& rules_;
  std::vector<Node>* nodes_ = nullptr;
  std::uint32_t line_ = 0;
  TempId first_of_block_ = 0;
  std::vector<std::uint32_t> node_of_;  // By TempId.
  std::map<std::pair<std::string_view, std::array<Operand, 3>>, Operand> known_;
};

inline Operand lit(std::uint32_t bits) { return Operand::literal(bits); }

// A literal changes at once; anything else gets a free modifier.
Operand negated(Operand operand);
Operand absolute(Operand operand);

}  // namespace clscope::frontend::vliw
