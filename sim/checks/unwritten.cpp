#include "sim/checks/unwritten.h"

#include <algorithm>
#include <utility>

#include "program/wave_builder.h"

namespace clscope::sim {
namespace {

using program::Instruction;
using program::kNone;
using program::Op;
using program::Report;
using program::Space;
using program::Type;
using program::ValueId;
using program::Width;

class Instrumenter {
 public:
  explicit Instrumenter(program::Kernel& kernel)
      : kernel_(kernel),
        code_(kernel.code),
        wave_(code_),
        shadows_(code_.values.size()),
        may_be_unwritten_(code_.values.size()) {}

  void run() {
    while (propagate_taint()) {
    }
    std::vector<std::size_t> phi_counts;
    for (program::Block& block : code_.blocks) {
      phi_counts.push_back(block.phis.size());
      for (std::size_t index = 0; index < phi_counts.back(); ++index) {
        const ValueId result = block.phis[index].result;
        if (may_be_unwritten_[result])
          shadows_[result] = {wave_.new_value(wave_.width(result)), wave_.new_value(Width::b32)};
      }
    }
    for (program::BlockId id = 0; id < code_.blocks.size(); ++id) shadow_block(id);
    for (program::BlockId id = 0; id < code_.blocks.size(); ++id) {
      for (std::size_t index = 0; index < phi_counts[id]; ++index)
        shadow_phi(code_.blocks[id].phis, index);
    }
    program::remove_dead_code(code_);
  }

 private:
  struct Shadow {
    ValueId bits = kNone;  // Set where the value's bits are unwritten.
    ValueId name = kNone;  // Of the variable that they came from.
  };

  bool has_shadow_memory(const Instruction& instruction) const {
    if (!is_access(instruction.op)) return false;
    const Space space = code_.accesses[instruction.immediate].space;
    return space == Space::local || space == Space::private_ || space == Space::generic;
  }

  // Marks the values that need a shadow. Returns whether it marked any more.
  bool propagate_taint() {
    bool changed = false;
    const auto is_tainted = [&](ValueId value) { return may_be_unwritten_[value]; };
    const auto taint = [&](ValueId value) {
      changed = changed || !may_be_unwritten_[value];
      may_be_unwritten_[value] = true;
    };
    for (const program::Block& block : code_.blocks) {
      for (const program::Phi& phi : block.phis) {
        if (std::ranges::any_of(phi.incoming, is_tainted, &program::Incoming::value))
          taint(phi.result);
      }
      for (const Instruction& each : block.instructions) {
        const bool inherits = !is_access(each.op) && each.op != Op::ballot &&
                              std::ranges::any_of(each.operands, is_tainted);
        if (!inherits && each.op != Op::unwritten && !has_shadow_memory(each)) continue;
        for (unsigned index = 0; index < each.result_count; ++index) taint(each.result + index);
      }
    }
    return changed;
  }

  Shadow shadow_of(ValueId value) {
    return may_be_unwritten_[value]
               ? shadows_[value]
               : Shadow{wave_.constant(wave_.width(value), 0), wave_.i32(kNone)};
  }
  ValueId with(Op op, ValueId a, ValueId b) {
    return wave_.emit(op, wave_.integer_type(a), {a, b});
  }
  ValueId choose(ValueId condition, ValueId a, ValueId b) {
    return wave_.emit(Op::select, wave_.integer_type(a), {condition, a, b});
  }
  ValueId inverse(ValueId value) {
    return with(Op::bit_xor, value, wave_.constant(wave_.width(value), ~0ULL));
  }
  ValueId is_unwritten(ValueId value) {
    const ValueId bits = shadow_of(value).bits;
    return wave_.width(bits) == Width::b1
               ? bits
               : with(Op::ne, bits, wave_.constant(wave_.width(bits), 0));
  }

  void expect_written(ValueId value, Report report, bool some_bit_is_enough = false) {
    if (!may_be_unwritten_[value]) return;
    const ValueId byte = wave_.i32(0xff);
    const ValueId fails = some_bit_is_enough
                              ? with(Op::eq, with(Op::bit_and, shadows_[value].bits, byte), byte)
                              : is_unwritten(value);
    wave_.append(Op::report, Type::i32, {fails, shadows_[value].name, wave_.i32(0)},
                 static_cast<std::uint32_t>(report), 0);
  }

  void shadow_block(program::BlockId id) {
    wave_.set_block(id);
    for (Instruction& instruction : std::exchange(code_.blocks[id].instructions, {})) {
      wave_.set_site(instruction.site);
      if (instruction.op == Op::expect_written) {
        expect_written(instruction.operands[0], Report::unwritten_in_store,
                       instruction.immediate != 0);
        continue;
      }
      if (instruction.op == Op::unwritten) {
        const Width width = width_of(instruction.type);
        shadows_[instruction.result] = {wave_.constant(width, ~0ULL),
                                        wave_.i32(instruction.immediate)};
        code_.values[instruction.result].is_constant = true;
        continue;
      }
      if (is_access(instruction.op)) {
        shadow_access(instruction);
      } else if (instruction.result_count == 1 && may_be_unwritten_[instruction.result]) {
        shadows_[instruction.result] = computed(instruction);
      }
      code_.blocks[id].instructions.push_back(std::move(instruction));
    }
    wave_.set_site(code_.blocks[id].exit_site);
    if (code_.blocks[id].exit == program::Exit::branch)
      expect_written(code_.blocks[id].condition, Report::unwritten_in_branch);
  }

  void shadow_phi(std::vector<program::Phi>& phis, std::size_t index) {
    if (!may_be_unwritten_[phis[index].result]) return;
    for (const auto part : {&Shadow::bits, &Shadow::name}) {
      program::Phi phi = phis[index];
      phi.result = shadows_[phi.result].*part;
      for (program::Incoming& incoming : phi.incoming)
        incoming.value = shadow_of(incoming.value).*part;
      phis.push_back(std::move(phi));
    }
  }

  std::uint32_t name_of(std::uint32_t object) {
    if (object == kNone) return kNone;
    kernel_.names.push_back(kernel_.objects[object].name);
    return kernel_.names.size() - 1;
  }

  void shadow_access(const Instruction& instruction) {
    program::Access access = code_.accesses[instruction.immediate];
    const std::vector<ValueId>& in = instruction.operands;
    for (unsigned index = 0; index < (access.space == Space::image ? 4 : 1); ++index)
      expect_written(in[index], Report::unwritten_in_address);
    if (!has_shadow_memory(instruction)) return;
    const auto add = [&](Op op, program::AccessKind kind, std::vector<ValueId> operands,
                         unsigned results) {
      access.kind = kind;
      access.is_shadow = true;
      code_.accesses.push_back(access);
      return wave_.append(op, instruction.type, std::move(operands), code_.accesses.size() - 1,
                          results);
    };
    if (instruction.result_count != 0) {
      const ValueId first =
          add(Op::load, program::AccessKind::load, {in[0]}, instruction.result_count);
      const ValueId name = wave_.i32(name_of(access.object));
      for (unsigned index = 0; index < instruction.result_count; ++index)
        shadows_[instruction.result + index] = {first + index, name};
    }
    if (instruction.op == Op::store ||
        (instruction.op == Op::atomic && access.atomic == program::AtomicOp::exchange)) {
      std::vector<ValueId> operands{in[0]};
      for (std::size_t index = 1; index < in.size(); ++index)
        operands.push_back(shadow_of(in[index]).bits);
      add(Op::store, program::AccessKind::store, operands, 0);
    }
  }

  // The first and the end of the operands whose bits an operation only moves.
  static std::pair<std::size_t, std::size_t> moved_operands(const Instruction& instruction) {
    switch (instruction.op) {
      case Op::select:
      case Op::extract: return {1, instruction.operands.size()};
      case Op::funnel_right:
      case Op::pack: return {0, 2};
      case Op::shl:
      case Op::lshr:
      case Op::ashr:
      case Op::zext:
      case Op::sext:
      case Op::low:
      case Op::high:
      case Op::sign_extend_low:
      case Op::read_lane:
      case Op::read_first_lane: return {0, 1};
      default: return {0, 0};
    }
  }

  Shadow computed(const Instruction& instruction) {
    const std::vector<ValueId>& in = instruction.operands;
    const Width width = wave_.width(instruction.result);
    Shadow made{wave_.constant(width, 0), kNone};
    for (const ValueId operand : in) {
      if (!may_be_unwritten_[operand]) continue;
      made.name = made.name == kNone
                      ? shadows_[operand].name
                      : choose(is_unwritten(operand), shadows_[operand].name, made.name);
    }
    if (instruction.op == Op::bit_and || instruction.op == Op::bit_or) {
      // A written 0 settles an and, and a written 1 an or.
      const auto is_open = [&](ValueId value) {
        return with(Op::bit_or, instruction.op == Op::bit_and ? value : inverse(value),
                    shadow_of(value).bits);
      };
      made.bits = with(Op::bit_or, with(Op::bit_and, shadow_of(in[0]).bits, is_open(in[1])),
                       with(Op::bit_and, shadow_of(in[1]).bits, is_open(in[0])));
      return made;
    }
    const auto [first, end] = moved_operands(instruction);
    if (first != end) {
      std::vector<ValueId> operands = in;
      for (std::size_t index = first; index < end; ++index)
        operands[index] = shadow_of(in[index]).bits;
      made.bits = wave_.append(instruction.op, wave_.integer_type(instruction.result), operands,
                               instruction.immediate, 1);
    }
    for (std::size_t index = 0; index < in.size(); ++index) {
      if (!may_be_unwritten_[in[index]] || (index >= first && index < end)) continue;
      made.bits = choose(is_unwritten(in[index]), wave_.constant(width, ~0ULL), made.bits);
    }
    return made;
  }

  program::Kernel& kernel_;
  program::WaveCode& code_;
  program::WaveBuilder wave_;
  std::vector<Shadow> shadows_;
  std::vector<bool> may_be_unwritten_;
};

}  // namespace

void follow_unwritten_values(program::Kernel& kernel) {
  Instrumenter(kernel).run();
  kernel.has_shadow_memory = true;
}

}  // namespace clscope::sim
