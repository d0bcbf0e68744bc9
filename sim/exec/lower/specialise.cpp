#include "sim/exec/lower/specialise.h"

#include <bit>

#include "program/argument_block.h"
#include "program/wave_builder.h"
#include "sim/exec/interpreter/step.h"

namespace clscope::sim {
namespace {

using program::BlockId;
using program::Instruction;
using program::kNone;
using program::Op;
using program::Phi;
using program::Type;
using program::ValueId;
using Definition = program::WaveBuilder::Definition;

constexpr std::int64_t kLargestScale = 1 << 20;

// Whether each dimension's local id can differ within a wave. It cannot if the dimensions before it
// fill whole waves.
std::array<bool, 3> varying_ids(const LaunchShape& shape) {
  const auto [x, y, z] = shape.group_size;
  const auto spans_waves = [&](std::uint32_t items) {
    return shape.has_even_groups && items % 64 == 0;
  };
  return {x > 1, y > 1 && !spans_waves(x), z > 1 && !spans_waves(x * y)};
}

// The kernel's code, with each lane's group id worked out from that of the wave's first group.
program::WaveCode with_packed_groups(program::WaveCode code) {
  for (program::Block& block : code.blocks) {
    std::vector<Instruction> instructions;
    for (Instruction& instruction : block.instructions) {
      if (instruction.op == Op::group_id && instruction.immediate == 0) {
        const ValueId first = code.values.size();
        code.values.resize(first + 2);
        instructions.push_back({Op::group_id, Type::i32, 1, first});
        instructions.push_back({Op::local_id, Type::i32, 1, first + 1, {}, kGroupOffsetRow});
        instruction = {Op::add, Type::i32, 1, instruction.result, {first + 1, first}};
      }
      instructions.push_back(std::move(instruction));
    }
    block.instructions = std::move(instructions);
  }
  return code;
}

class Specialiser {
 public:
  Specialiser(const program::Kernel& kernel, const program::WaveCode& code, const Loops& loops,
              const LaunchShape& shape)
      : kernel_(kernel),
        old_(code),
        loops_(loops),
        shape_(shape),
        was_(find_divergence(old_, loops, varying_ids(shape))),
        wave_(made_.code),
        renamed_(old_.values.size(), kNone),
        defining_(old_.values.size()) {
    made_.divergence = {{}, was_.is_join, was_.local_id_varies};
    made_.code.accesses = old_.accesses;
    made_.code.blocks.resize(old_.blocks.size());
    made_.addresses.resize(old_.accesses.size());
    for (const program::Block& block : old_.blocks) {
      for (const Instruction& instruction : block.instructions) {
        if (instruction.result_count == 1) defining_[instruction.result] = &instruction;
      }
    }
  }

  SpecialisedKernel run() {
    for (BlockId id = 0; id < old_.blocks.size(); ++id) rewrite_block(id);
    for (const Pending& pending : pending_) connect(pending);
    note_new_values();
    program::remove_dead_code(made_.code);
    return std::move(made_);
  }

 private:
  // A new phi, whose incoming values are filled in once every block has been rewritten.
  struct Pending {
    BlockId block;
    std::size_t index;
    const Phi* old;
    ValueId step;  // Of a counter that stands in for the phi; otherwise kNone.
  };
  // value = varying * scale + uniform + constant
  struct Sum {
    ValueId varying = kNone;
    std::int64_t scale = 1;
    ValueId uniform = kNone;
    std::uint64_t constant = 0;
  };

  ValueId renamed(ValueId old) {
    const program::Value& value = old_.values[old];
    return value.is_constant ? wave_.constant(value.width, value.bits) : renamed_[old];
  }

  // Classifies what the builder has added to the current block.
  void note_new_values() {
    std::vector<bool>& varies = made_.divergence.varies;
    varies.resize(made_.code.values.size());
    const std::vector<Instruction>& instructions = made_.code.blocks[wave_.block()].instructions;
    for (; noted_ < instructions.size(); ++noted_) {
      const Instruction& instruction = instructions[noted_];
      const bool result = made_.divergence.results_vary(instruction, made_.code);
      for (unsigned index = 0; index < instruction.result_count; ++index)
        varies[instruction.result + index] = result;
    }
  }

  bool varies(ValueId value) {
    note_new_values();
    return made_.divergence.varies[value];
  }

  void enter(BlockId block) {
    note_new_values();
    wave_.set_block(block);
    noted_ = made_.code.blocks[block].instructions.size();
  }

  void rewrite_block(BlockId id) {
    const program::Block& old = old_.blocks[id];
    enter(id);
    for (const Phi& phi : old.phis) rewrite_phi(id, phi);
    for (const Instruction& instruction : old.instructions) {
      wave_.set_site(instruction.site);
      const ValueId result = rewrite(instruction);
      for (unsigned index = 0; index < instruction.result_count; ++index)
        renamed_[instruction.result + index] = result + index;
    }
    program::Block& block = made_.code.blocks[id];
    block.exit = old.exit;
    block.next = old.next;
    block.otherwise = old.otherwise;
    if (old.exit == program::Exit::branch) block.condition = renamed(old.condition);
  }

  // The uniform amount by which a varying value grows on each trip of its loop, or kNone.
  ValueId step_of(BlockId header, const Phi& phi) const {
    if (loops_.innermost(header) != header || phi.incoming.size() != 2 ||
        !was_.varies[phi.result] || was_.is_join[header])
      return kNone;
    const Instruction* next = defining_[phi.incoming[phi.incoming[0].from < header ? 1 : 0].value];
    if (next == nullptr || next->op != Op::add) return kNone;
    for (const int own : {0, 1}) {
      if (next->operands[own] == phi.result && !was_.varies[next->operands[1 - own]])
        return next->operands[1 - own];
    }
    return kNone;
  }

  void rewrite_phi(BlockId id, const Phi& phi) {
    if (phi.incoming.size() == 1 && !was_.is_join[id]) {
      renamed_[phi.result] = renamed(phi.incoming[0].value);
      return;
    }
    std::vector<Phi>& phis = made_.code.blocks[id].phis;
    const ValueId step = step_of(id, phi);
    ValueId value = wave_.new_value(old_.values[phi.result].width);
    pending_.push_back({id, phis.size(), &phi, step});
    phis.push_back({value});
    note_new_values();
    made_.divergence.varies[value] = was_.varies[phi.result] && step == kNone;
    // Every lane grows by the same amount, so the value is its own start plus one shared counter.
    if (step != kNone) {
      const ValueId start = renamed(phi.incoming[phi.incoming[0].from < id ? 0 : 1].value);
      value = wave_.emit(Op::add, wave_.integer_type(value), {start, value});
    }
    renamed_[phi.result] = value;
  }

  void connect(const Pending& pending) {
    Phi& phi = made_.code.blocks[pending.block].phis[pending.index];
    for (const program::Incoming& incoming : pending.old->incoming) {
      ValueId value = renamed(incoming.value);
      if (pending.step != kNone && incoming.from < pending.block) {
        value = wave_.constant(wave_.width(phi.result), 0);
      } else if (pending.step != kNone) {
        enter(incoming.from);
        value = wave_.append(Op::add, wave_.integer_type(phi.result),
                             {phi.result, renamed(pending.step)}, 0, 1);
      }
      phi.incoming.push_back({incoming.from, value});
    }
  }

  // 32 bits of the argument block. The hidden arguments that the shape fixes become constants.
  ValueId argument_word(std::uint32_t offset) {
    namespace hidden = program::hidden;
    const std::uint32_t field = offset - kernel_.hidden_arguments_offset;
    const auto [x, y, z] = shape_.group_size;
    if (field == hidden::kGroupSize) return wave_.i32(x | y << 16);
    if (shape_.has_even_groups && field == hidden::kGroupSize + 4) return wave_.i32(z);
    if (shape_.has_even_groups && field == hidden::kGroupSize + 8) return wave_.i32(0);
    if (!shape_.has_offset && field >= hidden::kGlobalOffset && field < hidden::kDimensions)
      return wave_.i32(0);
    return wave_.emit(Op::argument, Type::i32, {}, offset);
  }

  ValueId rewrite(const Instruction& instruction) {
    const auto [op, type, immediate] =
        std::tuple(instruction.op, instruction.type, instruction.immediate);
    std::vector<ValueId> in;
    in.reserve(instruction.operands.size());
    for (const ValueId operand : instruction.operands) in.push_back(renamed(operand));
    if (op == Op::local_id && immediate != kGroupOffsetRow && shape_.group_size.at(immediate) == 1)
      return wave_.i32(0);
    if (op == Op::argument) {
      const ValueId low = argument_word(immediate);
      return width_of(type) == program::Width::b32
                 ? low
                 : wave_.emit(Op::pack, Type::i64, {low, argument_word(immediate + 4)});
    }
    if (op == Op::fence) return kNone;
    if (op == Op::sign_extend_low)
      return wave_.append(op, type, {in[0], wave_.i32(32 - immediate)}, 0, 1);
    if (op == Op::load || op == Op::store || op == Op::atomic) {
      const std::array<ValueId, kAddressOperands> address =
          split_address(in[0], made_.addresses[immediate]);
      in.erase(in.begin());
      in.insert(in.begin(), address.begin(), address.end());
    }
    if (is_access(op) || crosses_lanes(op) || op == Op::extract || has_effect(op))
      return wave_.append(op, type, in, immediate, instruction.result_count);
    if (const ValueId quick = divide_by_constant(op, type, in); quick != kNone) return quick;
    switch (in.size()) {
      case 0: return wave_.emit(op, type, {}, immediate);
      case 1: return wave_.emit(op, type, {in[0]}, immediate);
      case 2: return wave_.emit(op, type, {in[0], in[1]}, immediate);
      default: return wave_.emit(op, type, {in[0], in[1], in[2]}, immediate);
    }
  }

  // By a multiplication, after Granlund and Montgomery. The host has no vector division of
  // integers.
  ValueId divide_by_constant(Op op, Type type, const std::vector<ValueId>& in) {
    if (!is_division(op)) return kNone;
    const unsigned size = type == Type::i32 ? 32 : 64;
    const std::uint64_t divisor = wave_.constant_of(in[1]).value_or(0);
    if (divisor < 2 || divisor >> (size - 1) != 0) return kNone;
    const auto with = [&](Op step, ValueId a, ValueId b) { return wave_.emit(step, type, {a, b}); };
    const auto number = [&](__uint128_t bits) { return wave_.constant(width_of(type), bits); };
    const unsigned bits = std::bit_width(divisor - 1);
    const __uint128_t power = __uint128_t{1} << bits;
    const ValueId n = in[0];
    ValueId quotient = kNone;
    if (op == Op::udiv || op == Op::urem) {
      const ValueId high = with(Op::mulhi_u, n, number(((power - divisor) << size) / divisor + 1));
      quotient =
          with(Op::lshr, with(Op::add, high, with(Op::lshr, with(Op::sub, n, high), number(1))),
               number(bits - 1));
    } else {
      const ValueId high =
          with(Op::add, n, with(Op::mulhi_s, n, number((power << (size - 1)) / divisor + 1)));
      quotient = with(Op::sub, with(Op::ashr, high, number(bits - 1)),
                      with(Op::ashr, n, number(size - 1)));
    }
    return op == Op::udiv || op == Op::sdiv ? quotient
                                            : with(Op::sub, n, with(Op::mul, quotient, in[1]));
  }

  void add_uniform(Sum& sum, ValueId term, std::int64_t times) {
    const Type type = wave_.integer_type(term);
    const Definition made = wave_.definition(term);
    if (const auto whole = wave_.constant_of(term)) {
      sum.constant += *whole * times;
      return;
    }
    if (const auto added =
            made.op == Op::add ? wave_.constant_of(made.operands[1]) : std::nullopt) {
      sum.constant += *added * times;
      term = made.operands[0];
    }
    term = wave_.emit(Op::mul, type, {term, wave_.constant(width_of(type), times)});
    sum.uniform = sum.uniform == kNone ? term : wave_.emit(Op::add, type, {sum.uniform, term});
  }

  Sum split_sum(ValueId value, std::int64_t largest_scale) {
    Sum sum;
    while (varies(value)) {
      const Definition made = wave_.definition(value);
      const auto [a, b, unused] = made.operands;
      const std::uint64_t amount = wave_.constant_of(b).value_or(0);
      const std::uint64_t factor =
          made.op == Op::mul
              ? amount
              : (made.op == Op::shl && amount > 0 && amount < 32 ? 1ULL << amount : 0);
      if ((made.op == Op::add || made.op == Op::sub) && !varies(b)) {
        add_uniform(sum, b, made.op == Op::add ? sum.scale : -sum.scale);
        value = a;
      } else if (made.op == Op::add && !varies(a)) {
        add_uniform(sum, a, sum.scale);
        value = b;
      } else if (factor != 0 && factor <= static_cast<std::uint64_t>(largest_scale / sum.scale)) {
        sum.scale *= factor;
        value = a;
      } else {
        sum.varying = value;
        return sum;
      }
    }
    add_uniform(sum, value, sum.scale);
    return sum;
  }

  std::array<ValueId, kAddressOperands> split_address(ValueId address, AddressForm& form) {
    const Sum outer = split_sum(address, kLargestScale);
    form = {outer.varying, true, outer.scale, outer.constant};
    ValueId inner = wave_.i32(0);
    const Definition extension = wave_.definition(outer.varying);
    if (extension.op == Op::zext || extension.op == Op::sext) {
      const Sum index = split_sum(extension.operands[0], 1);
      form.index = index.varying;
      form.is_signed = extension.op == Op::sext;
      inner =
          wave_.emit(Op::add, Type::i32,
                     {index.uniform != kNone ? index.uniform : inner, wave_.i32(index.constant)});
    }
    return {outer.uniform != kNone ? outer.uniform : wave_.i64(0), inner,
            form.index != kNone ? form.index : wave_.i32(0)};
  }

  const program::Kernel& kernel_;
  const program::WaveCode& old_;
  const Loops& loops_;
  const LaunchShape& shape_;
  Divergence was_;
  SpecialisedKernel made_;
  program::WaveBuilder wave_;
  std::vector<ValueId> renamed_;
  std::vector<const Instruction*> defining_;
  std::vector<Pending> pending_;
  std::size_t noted_ = 0;
};

}  // namespace

SpecialisedKernel specialise(const program::Kernel& kernel, const Loops& loops,
                             const LaunchShape& shape) {
  if (!shape.is_packed) return Specialiser(kernel, kernel.code, loops, shape).run();
  return Specialiser(kernel, with_packed_groups(kernel.code), loops, shape).run();
}

}  // namespace clscope::sim
