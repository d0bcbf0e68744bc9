#include "frontend/vliw/sizes.h"

#include <algorithm>

namespace clscope::frontend::vliw {

using program::Op;
using program::ValueId;
using program::Width;

Sizes::Sizes(const program::Kernel& kernel)
    : kernel_(kernel), is_argument_(kernel.code.values.size()) {
  for (const program::Value& value : kernel.code.values) {
    const bool fits = value.bits >> 32 == 0 || static_cast<std::int64_t>(value.bits) >> 31 == -1;
    origins_.push_back({.factors = value.is_constant && !fits ? kTooMany : 0});
  }
  // Origins only grow, so this settles, around loops too.
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    const auto grow = [&](ValueId value, Origin origin) {
      const Origin before = origins_[value];
      origins_[value] = {before.is_id || origin.is_id,
                         std::clamp(origin.factors, before.factors, kTooMany)};
      has_grown |= origins_[value] != before;
    };
    for (const program::Block& block : kernel.code.blocks) {
      for (const program::Phi& phi : block.phis) {
        for (const program::Incoming& in : phi.incoming) grow(phi.result, origins_[in.value]);
      }
      for (const program::Instruction& each : block.instructions) {
        if (each.op == Op::argument) is_argument_[each.result] = true;
        for (unsigned i = 0; i < each.result_count; ++i) grow(each.result + i, origin_of(each));
      }
    }
  }
}

bool Sizes::ignores_high_halves(const program::Instruction& instruction) const {
  switch (instruction.op) {
    case Op::lshr:
      if (is_constant_from(instruction.operands[1], 32)) return false;
      [[fallthrough]];
    case Op::udiv:
    case Op::urem:
    case Op::umin:
    case Op::umax:
    case Op::eq:
    case Op::ne:
    case Op::ult:
    case Op::ule:
    case Op::unsigned_to_float: {
      const Origin origin = join(instruction.operands);
      return kernel_.code.values[instruction.operands[0]].width == Width::b64 && origin.is_id &&
             origin.factors < kTooMany;
    }
    default: return false;
  }
}

// A 32-bit value is an id only if it is made of nothing else, as within the work-item functions.
Sizes::Origin Sizes::origin_of(const program::Instruction& instruction) const {
  constexpr Origin kOther{.factors = kTooMany};
  const std::span<const ValueId> in = instruction.operands;
  const bool is_wide = kernel_.code.values[instruction.result].width == Width::b64;
  const auto extended = [&](ValueId value) {
    return Origin{origins_[value].is_id && origins_[value].factors < kTooMany, 1};
  };
  switch (instruction.op) {
    case Op::local_id:
    case Op::group_id: return {true, 1};
    case Op::argument:
      return instruction.immediate >= kernel_.hidden_arguments_offset ? Origin{true, 1} : kOther;
    case Op::zext: return extended(in[0]);
    case Op::sext: return {false, 1};
    case Op::select: return join(in.subspan(1));
    case Op::mul:
    case Op::mul24_u:
    case Op::mul24_s: return {join(in).is_id, origins_[in[0]].factors + origins_[in[1]].factors};
    case Op::shl:
    case Op::lshr: return is_constant_from(in[1], 32) ? kOther : origins_[in[0]];
    case Op::bit_and:
      // This is what a conversion to uint and back becomes.
      if (is_wide && is_constant_from(in[1], UINT32_MAX) && origins_[in[1]].factors == 0 &&
          !is_constant_from(in[1], 1ULL << 32))
        return {false, 1};
      return join(in);
    // The global offset is read as two words.
    case Op::pack: return is_argument_[in[1]] && origins_[in[1]].is_id ? join(in) : kOther;
    case Op::add:
    case Op::sub:
    case Op::bit_or:
    case Op::udiv:
    case Op::urem:
    case Op::umin:
    case Op::umax: return join(in);
    default: return kOther;
  }
}

Sizes::Origin Sizes::join(std::span<const ValueId> values) const {
  Origin all;
  for (const ValueId value : values)
    all = {all.is_id || origins_[value].is_id, std::max(all.factors, origins_[value].factors)};
  return all;
}

bool Sizes::is_constant_from(ValueId value, std::uint64_t least) const {
  return kernel_.code.values[value].is_constant && kernel_.code.values[value].bits >= least;
}

}  // namespace clscope::frontend::vliw
