#include "sim/checks/unwritten.h"

#include <algorithm>
#include <span>
#include <utility>

#include "program/wave_builder.h"

namespace clscope::sim {
namespace {

using Definition = program::WaveBuilder::Definition;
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
  Instrumenter(program::Kernel& kernel, Buffers buffers)
      : kernel_(kernel),
        buffers_(buffers),
        code_(kernel.code),
        wave_(code_),
        shadows_(code_.values.size()),
        may_be_unwritten_(code_.values.size()),
        definitions_(code_.values.size()) {}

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
    return space == Space::local || space == Space::private_ || space == Space::generic ||
           reads_buffer(instruction);
  }

  // The launch's observer notes the writes to buffers, so those need no shadow access.
  bool reads_buffer(const Instruction& instruction) const {
    const program::Access& access = code_.accesses[instruction.immediate];
    return buffers_ == Buffers::may_be_unwritten && instruction.op != Op::store &&
           (access.space == Space::global || access.space == Space::constant) &&
           (access.object == kNone ||
            kernel_.objects[access.object].kind == program::ObjectKind::parameter);
  }

  // The operands that decide whether the result is initialised.
  static std::span<const ValueId> sources_of(const Instruction& instruction) {
    return std::span(instruction.operands).subspan(instruction.op == Op::shadow_from ? 1 : 0);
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
                              std::ranges::any_of(sources_of(each), is_tainted);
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
      if (instruction.op == Op::shadow_from) {
        instruction.op = Op::bit_or;
        instruction.operands = {instruction.operands[0],
                                wave_.constant(wave_.width(instruction.result), 0)};
      } else if (instruction.op == Op::bit_xor || instruction.op == Op::bit_and) {
        definitions_[instruction.result] = {instruction.op,
                                            {instruction.operands[0], instruction.operands[1]}};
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

  std::uint32_t culprit_of(const Instruction& load) {
    const std::uint32_t object = code_.accesses[load.immediate].object;
    kernel_.culprits.push_back({object != kNone ? kernel_.objects[object].name : "",
                                reads_buffer(load) ? load.site : program::SiteId::none});
    return kernel_.culprits.size() - 1;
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
      const ValueId name = wave_.i32(culprit_of(instruction));
      for (unsigned index = 0; index < instruction.result_count; ++index)
        shadows_[instruction.result + index] = {first + index, name};
    }
    // An atomic leaves a buffer's word written, so no later read would notice.
    if (reads_buffer(instruction)) {
      if (instruction.op == Op::atomic && access.atomic != program::AtomicOp::exchange)
        expect_written(instruction.result, Report::unwritten_in_atomic);
    } else if (instruction.op == Op::store ||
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

  // For a ^ ((a ^ b) & mask), which is how bitselect is computed: a, b and the mask.
  std::optional<std::array<ValueId, 3>> as_bit_select(const Instruction& instruction) const {
    if (instruction.op != Op::bit_xor) return std::nullopt;
    for (const unsigned side : {0, 1, 2, 3}) {
      const ValueId a = instruction.operands[side / 2];
      const Definition& masked = definitions_[instruction.operands[1 - side / 2]];
      if (masked.op != Op::bit_and) continue;
      const auto& [op, pair, unused] = definitions_[masked.operands[side % 2]];
      if (op == Op::bit_xor && (pair[0] == a || pair[1] == a))
        return {{a, pair[pair[0] == a ? 1 : 0], masked.operands[1 - side % 2]}};
    }
    return std::nullopt;
  }

  // The shadow of an operation in which a bit of the result depends on only some of the operands'
  // bits; otherwise kNone.
  ValueId bit_by_bit(const Instruction& instruction) {
    const std::vector<ValueId>& in = instruction.operands;
    const auto bits = [&](ValueId value) { return shadow_of(value).bits; };
    if (const auto select = as_bit_select(instruction)) {
      const auto [a, b, mask] = *select;
      return with(Op::bit_or, bits(mask),
                  with(Op::bit_or, with(Op::bit_and, bits(a), inverse(mask)),
                       with(Op::bit_and, bits(b), mask)));
    }
    switch (instruction.op) {
      case Op::bit_xor: return with(Op::bit_or, bits(in[0]), bits(in[1]));
      case Op::bit_and:
      case Op::bit_or: {
        // A written 0 settles an and, and a written 1 an or.
        const auto is_open = [&](ValueId value) {
          return with(Op::bit_or, instruction.op == Op::bit_and ? value : inverse(value),
                      bits(value));
        };
        return with(Op::bit_or, with(Op::bit_and, bits(in[0]), is_open(in[1])),
                    with(Op::bit_and, bits(in[1]), is_open(in[0])));
      }
      case Op::add:
      case Op::sub:
      case Op::mul: {
        // Carries only go upwards.
        const ValueId either = with(Op::bit_or, bits(in[0]), bits(in[1]));
        return with(Op::bit_or, either,
                    with(Op::sub, wave_.constant(wave_.width(either), 0), either));
      }
      default: return kNone;
    }
  }

  Shadow computed(const Instruction& instruction) {
    const std::span<const ValueId> in = sources_of(instruction);
    const Width width = wave_.width(instruction.result);
    Shadow made{wave_.constant(width, 0), kNone};
    for (const ValueId operand : in) {
      if (!may_be_unwritten_[operand]) continue;
      made.name = made.name == kNone
                      ? shadows_[operand].name
                      : choose(is_unwritten(operand), shadows_[operand].name, made.name);
    }
    if (const ValueId bits = bit_by_bit(instruction); bits != kNone) return {bits, made.name};
    const auto [first, end] = moved_operands(instruction);
    if (first != end) {
      std::vector<ValueId> operands = instruction.operands;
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
  Buffers buffers_;
  program::WaveCode& code_;
  program::WaveBuilder wave_;
  std::vector<Shadow> shadows_;
  std::vector<bool> may_be_unwritten_;
  std::vector<Definition> definitions_;  // Of the values that an `and` or an `xor` gives.
};

}  // namespace

void follow_unwritten_values(program::Kernel& kernel, Buffers buffers) {
  Instrumenter(kernel, buffers).run();
  kernel.has_shadow_memory = true;
}

}  // namespace clscope::sim
