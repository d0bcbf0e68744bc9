#include "program/wave_builder.h"

#include <algorithm>

namespace clscope::program {

Width result_width(Op op, Type type) {
  if (is_comparison(op)) return Width::b1;
  return op == Op::frexp_exponent ? Width::b32 : width_of(type);
}

void WaveBuilder::set_block(BlockId block) {
  block_ = block;
  computed_in_block_.clear();
}

ValueId WaveBuilder::new_value(Width width) {
  code_.values.push_back({width});
  return code_.values.size() - 1;
}

ValueId WaveBuilder::constant(Width width, std::uint64_t bits) {
  if (width == Width::b1) bits &= 1;
  if (width == Width::b32) bits &= 0xffffffff;
  const auto [found, added] = constants_.try_emplace({width, bits}, code_.values.size());
  if (added) code_.values.push_back({width, true, bits});
  return found->second;
}

Type WaveBuilder::integer_type(ValueId value) const {
  if (width(value) == Width::b1) return Type::b1;
  return width(value) == Width::b32 ? Type::i32 : Type::i64;
}

std::optional<std::uint64_t> WaveBuilder::constant_of(ValueId value) const {
  if (value == kNone || !code_.values[value].is_constant) return std::nullopt;
  return code_.values[value].bits;
}

WaveBuilder::Definition WaveBuilder::definition(ValueId value) const {
  return value < definitions_.size() ? definitions_[value] : Definition{};
}

ValueId WaveBuilder::emit(Op op, Type type, std::initializer_list<ValueId> operands,
                          std::uint32_t immediate) {
  Definition wanted{.op = op, .immediate = immediate};
  std::ranges::copy(operands, wanted.operands.begin());
  if (is_commutative(op) && constant_of(wanted.operands[0])) {
    std::swap(wanted.operands[0], wanted.operands[1]);
  }
  if (const ValueId simpler = simplify(wanted, type); simpler != kNone) return simpler;

  const auto [found, added] =
      computed_in_block_.try_emplace({op, type, wanted.operands, immediate}, kNone);
  if (added) {
    found->second =
        append(op, type, {wanted.operands.begin(), wanted.operands.begin() + operands.size()},
               immediate, 1);
    definitions_.resize(code_.values.size());
    definitions_[found->second] = wanted;
  }
  return found->second;
}

ValueId WaveBuilder::append(Op op, Type type, std::vector<ValueId> operands,
                            std::uint32_t immediate, unsigned results) {
  const ValueId first = results > 0 ? code_.values.size() : kNone;
  for (unsigned index = 0; index < results; ++index) new_value(result_width(op, type));
  code_.blocks[block_].instructions.push_back(
      {op, type, static_cast<std::uint8_t>(results), first, std::move(operands), immediate, site_});
  return first;
}

void remove_dead_code(WaveCode& code) {
  std::vector<const Instruction*> instruction_of(code.values.size());
  std::vector<const Phi*> phi_of(code.values.size());
  std::vector<bool> needed(code.values.size());
  std::vector<ValueId> work;
  const auto need = [&](ValueId value) {
    if (needed[value]) return;
    needed[value] = true;
    work.push_back(value);
  };
  // A load stays even when its value is unused: the machine code may still refer to it.
  const auto must_stay = [](const Instruction& each) {
    return has_effect(each.op) || is_access(each.op);
  };

  for (const Block& block : code.blocks) {
    for (const Phi& phi : block.phis) phi_of[phi.result] = &phi;
    for (const Instruction& each : block.instructions) {
      if (must_stay(each)) {
        std::ranges::for_each(each.operands, need);
      } else {
        instruction_of[each.result] = &each;
      }
    }
    if (block.exit == Exit::branch) need(block.condition);
  }
  while (!work.empty()) {
    const ValueId value = work.back();
    work.pop_back();
    if (instruction_of[value] != nullptr)
      std::ranges::for_each(instruction_of[value]->operands, need);
    if (phi_of[value] == nullptr) continue;
    for (const Incoming& incoming : phi_of[value]->incoming) need(incoming.value);
  }
  for (Block& block : code.blocks) {
    std::erase_if(block.phis, [&](const Phi& phi) { return !needed[phi.result]; });
    std::erase_if(block.instructions, [&](const Instruction& each) {
      return !must_stay(each) && !needed[each.result];
    });
  }
}

}  // namespace clscope::program
