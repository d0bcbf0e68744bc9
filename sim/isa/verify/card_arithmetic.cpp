#include "sim/isa/verify/card_arithmetic.h"

#include <algorithm>
#include <bit>
#include <numbers>
#include <utility>

#include "program/wave_builder.h"
#include "sim/isa/machine_group.h"

namespace clscope::sim {
namespace {

using program::Instruction;
using program::kNone;
using program::Op;
using program::Type;
using program::ValueId;

bool has_opcode(const program::MachineCode& machine, std::string_view part) {
  return std::ranges::any_of(machine.blocks, [&](const program::MachineBlock& block) {
    return std::ranges::any_of(block.instructions, [&](const program::MachineInstruction& each) {
      return each.text.find(part) != std::string::npos;
    });
  });
}

class Rewriter {
 public:
  Rewriter(program::Kernel& kernel, Fusion fusion)
      : code_(kernel.code),
        wave_(code_),
        fusion_(fusion),
        is_terascale_(is_terascale(kernel.machine)),
        widens_signed_mul24_(is_terascale_ && !has_opcode(kernel.machine, "_INT24")),
        widens_unsigned_mul24_(is_terascale_ && !has_opcode(kernel.machine, "_UINT24")) {}

  void run() {
    for (program::BlockId id = 0; id < code_.blocks.size(); ++id) {
      wave_.set_block(id);
      std::vector<Instruction>& instructions = code_.blocks[id].instructions;
      for (Instruction& each : std::exchange(instructions, {})) {
        if ((each.op == Op::mul24_s && widens_signed_mul24_) ||
            (each.op == Op::mul24_u && widens_unsigned_mul24_))
          each.op = Op::mul;
        if (each.type == Type::f32 && rewrite(each) != kNone) {
          instructions.back().result = each.result;
        } else {
          instructions.push_back(std::move(each));
        }
      }
    }
  }

 private:
  ValueId op(Op op, std::vector<ValueId> operands) {
    return wave_.append(op, Type::f32, std::move(operands), 0, 1);
  }
  ValueId number(float value) { return wave_.i32(std::bit_cast<std::uint32_t>(value)); }

  // Gives the result of the last instruction that it appends, or kNone to keep the instruction.
  ValueId rewrite(const Instruction& each) {
    const std::vector<ValueId>& in = each.operands;
    if (each.op == Op::fmad && fusion_ == Fusion::rounded_twice)
      return op(Op::fadd, {op(Op::fmul, {in[0], in[1]}), in[2]});
    if (each.op == Op::fdiv && each.immediate == 1)
      return op(Op::fmul, {in[0], op(Op::rcp, {in[1]})});
    if (each.op == Op::fdiv && is_terascale_) return scaled_quotient(in[0], in[1]);
    if ((each.op == Op::sin || each.op == Op::cos) && is_terascale_)
      return op(each.op, {reduced_angle(in[0])});
    return kNone;
  }

  // TeraScale multiplies by the reciprocal, and first scales a divisor whose reciprocal is tiny.
  ValueId scaled_quotient(ValueId x, ValueId y) {
    const ValueId is_huge = op(Op::flt, {number(0x1p96F), op(Op::fabs, {y})});
    const ValueId scale = op(Op::select, {is_huge, number(0x1p-32F), number(1)});
    return op(Op::fmul, {scale, op(Op::fmul, {x, op(Op::rcp, {op(Op::fmul, {y, scale})})})});
  }

  // TeraScale takes an angle as a fraction of a revolution, from -0.5 to 0.5.
  ValueId reduced_angle(ValueId radians) {
    constexpr float kRevolution = 2 * std::numbers::pi_v<float>;
    const ValueId turns =
        op(Op::fadd, {op(Op::fmul, {radians, number(0.15915494F)}), number(0.5F)});
    const ValueId fraction = op(Op::fsub, {turns, op(Op::floor, {turns})});
    return op(Op::fmul, {op(Op::fadd, {fraction, number(-0.5F)}), number(kRevolution)});
  }

  program::WaveCode& code_;
  program::WaveBuilder wave_;
  Fusion fusion_;
  bool is_terascale_;
  // A chip without a 24-bit multiply uses all 32 bits, which OpenCL allows.
  bool widens_signed_mul24_;
  bool widens_unsigned_mul24_;
};

}  // namespace

std::vector<Fusion> possible_fusions(const program::Kernel& kernel) {
  const bool has_choice = std::ranges::any_of(kernel.code.blocks, [](const program::Block& block) {
    return std::ranges::any_of(block.instructions, [](const Instruction& each) {
      return each.op == Op::fmad && each.type == Type::f32;
    });
  });
  if (!has_choice || is_terascale(kernel.machine) || !has_opcode(kernel.machine, "_fma"))
    return {Fusion::rounded_twice};
  return {Fusion::fused, Fusion::rounded_twice};
}

void round_as_card(program::Kernel& kernel, Fusion fusion) { Rewriter(kernel, fusion).run(); }

}  // namespace clscope::sim
