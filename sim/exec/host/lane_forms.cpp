#include "sim/exec/host/lane_forms.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace clscope::sim {
namespace {

using program::Instruction;
using program::LaneForm;
using program::Op;
using program::ValueId;
using program::Width;

constexpr std::uint64_t kUnbounded = UINT64_MAX;
constexpr std::int64_t kLargestExactStride = 1 << 23;

// What is known of a value's bits.
struct Known {
  LaneForm form;
  std::uint64_t most = kUnbounded;  // As an unsigned number.
  unsigned zeros = 0;               // Low bits, in every lane.
  unsigned aligned = 0;             // Low zero bits, in the first lane of each run.

  bool is_level() const { return form.span > 1 && form.stride == 0 && form.group_stride == 0; }
};

Known in_runs_of(Known known, unsigned span) {
  if (span >= known.form.span) return known;
  known.form.span = span;
  known.aligned = std::min<unsigned>(
      known.aligned, std::countr_zero(static_cast<std::uint64_t>(known.form.stride) * span));
  return known;
}

std::int64_t wrapping_sum(std::uint64_t a, std::uint64_t b) { return a + b; }

Known sum_of(Known a, Known b) {
  a = in_runs_of(a, b.form.span);
  b = in_runs_of(b, a.form.span);
  return {{a.form.span, wrapping_sum(a.form.stride, b.form.stride),
           wrapping_sum(a.form.group_stride, b.form.group_stride)},
          a.most > kUnbounded - b.most ? kUnbounded : a.most + b.most,
          std::min(a.zeros, b.zeros),
          std::min(a.aligned, b.aligned)};
}

Known times(Known a, std::uint64_t factor) {
  a.form.stride *= factor;
  a.form.group_stride *= factor;
  if (__builtin_mul_overflow(a.most, factor, &a.most)) a.most = kUnbounded;
  a.zeros += std::countr_zero(factor);
  a.aligned += std::countr_zero(factor);
  return a;
}

// For the low `bits` of a value, or the bits above them. While a value counts up by one, its low
// bits count with it and the others stay as they are, until the low bits carry.
LaneForm split_at(const Known& a, unsigned bits, bool is_low) {
  if (a.is_level()) return a.form;
  if (a.form.stride != 1 || a.form.group_stride != 0) return {};
  return {std::min(a.form.span, 1U << std::min({bits, a.aligned, 6U})), is_low ? 1 : 0};
}

class FormFinder {
 public:
  FormFinder(const Lowering& lowering, const HostFacts& facts)
      : code_(lowering.special.code),
        varies_(lowering.special.divergence.varies),
        shape_(lowering.shape),
        facts_(facts),
        known_(code_.values.size()) {}

  std::vector<LaneForm> run() {
    for (ValueId id = 0; id < known_.size(); ++id) {
      const program::Value& value = code_.values[id];
      if (value.is_constant) {
        set(id, {{}, value.bits, static_cast<unsigned>(std::countr_zero(value.bits))});
      } else {
        set(id, {});
      }
    }
    for (const program::Block& block : code_.blocks) {
      for (const Instruction& instruction : block.instructions) {
        for (unsigned index = 0; index < instruction.result_count; ++index)
          set(instruction.result + index, result_of(instruction));
      }
    }
    std::vector<LaneForm> forms(known_.size());
    for (ValueId id = 0; id < known_.size(); ++id) {
      forms[id] = known_[id].form;
      forms[id].zero_bits = known_[id].zeros;
    }
    return forms;
  }

 private:
  void set(ValueId id, Known known) {
    if (!varies_[id]) known.form = {kLanes};
    if (known.form.span == 1) known.form = {};
    if (code_.values[id].width != Width::b64) {
      known.form.stride = static_cast<std::int32_t>(known.form.stride);
      known.form.group_stride = static_cast<std::int32_t>(known.form.group_stride);
      known.most = std::min<std::uint64_t>(known.most, UINT32_MAX);
    }
    known.zeros = std::min(known.zeros, 31U);
    known.aligned = std::clamp(known.aligned, known.zeros, 31U);
    known_[id] = known;
  }

  Known local_id(unsigned row) const {
    const auto [x, y, z] = shape_.group_size;
    const std::uint64_t most = row == kGroupOffsetRow ? kLanes : shape_.group_size.at(row) - 1;
    const bool is_line = y * z == 1;
    if (shape_.is_packed) {
      if (row != kGroupOffsetRow) return {{kLanes, 1, -std::int64_t{x}}, most};
      return {x == 1 ? LaneForm{kLanes, 1} : LaneForm{kLanes, 0, 1}, most};
    }
    if (!is_line && !shape_.has_even_groups) return {{}, most};
    // A row of the group may start at any multiple of this.
    const unsigned span = std::min(is_line ? kLanes : 1U << std::countr_zero(x), facts_.lanes);
    const unsigned whole = span == facts_.lanes ? kLanes : span;
    if (row != 0) return {{whole}, most};
    return {{whole, 1}, most, 0, static_cast<unsigned>(std::countr_zero(span))};
  }

  // Any operation gives the same result in lanes that have the same operands.
  LaneForm level_form(const Instruction& instruction) const {
    unsigned span = kLanes;
    for (const ValueId operand : instruction.operands)
      span = known_[operand].is_level() ? std::min(span, known_[operand].form.span) : 1;
    return {span};
  }

  Known loaded(const Instruction& instruction) const {
    const program::Space space = code_.accesses[instruction.immediate].space;
    if (space == program::Space::private_ || space == program::Space::generic) return {};
    // A value that holds for the whole wave must be there before the first chunk's loads.
    return {{std::min(level_form(instruction).span, kLanes / 2)}};
  }

  static Known extended(const Known& a, bool is_signed) {
    const bool keeps_steps =
        a.most <= INT32_MAX &&
        std::max(std::abs(a.form.stride), std::abs(a.form.group_stride)) <= kLargestExactStride;
    if (keeps_steps) return a;
    return {a.is_level() ? a.form : LaneForm{}, is_signed ? kUnbounded : a.most, a.zeros};
  }

  static Known masked(const Known& a, std::uint64_t mask) {
    const bool takes_low_bits = std::has_single_bit(mask + 1);
    if (takes_low_bits && a.most <= mask) return a;
    const unsigned zeros = std::max<unsigned>(a.zeros, std::countr_zero(mask));
    Known made{a.is_level() ? a.form : LaneForm{}, std::min(a.most, mask), zeros};
    if (takes_low_bits) {
      made.form = split_at(a, std::countr_one(mask), true);
      made.aligned = std::min<unsigned>(a.aligned, std::countr_zero(made.form.span));
    } else if (mask != 0 && !a.is_level()) {
      made.form = split_at(a, std::countr_zero(mask), false);
    }
    return made;
  }

  // Of an operation on two values, where more is known than level_form() gives.
  std::optional<Known> combined(const Instruction& instruction) const {
    const Known& a = known_[instruction.operands[0]];
    const Known& b = known_[instruction.operands[1]];
    const program::Value& right = code_.values[instruction.operands[1]];
    const unsigned count = right.bits % (right.width == Width::b64 ? 64 : 32);
    switch (instruction.op) {
      case Op::add: return sum_of(a, b);
      case Op::sub: return sum_of(a, times(b, -1));
      case Op::bit_or:
        if (a.most >> b.zeros == 0 || b.most >> a.zeros == 0) return sum_of(a, b);
        return std::nullopt;
      default: break;
    }
    if (!right.is_constant) return std::nullopt;
    switch (instruction.op) {
      case Op::mul: return times(a, right.bits);
      case Op::mul24_u:
      case Op::mul24_s:
        if (std::max(a.most, b.most) >> 23 == 0) return times(a, right.bits);
        return std::nullopt;
      case Op::shl: return times(a, std::uint64_t{1} << count);
      case Op::lshr: return Known{split_at(a, count, false), a.most >> count};
      case Op::ashr:
        return Known{split_at(a, count, false), a.most <= INT32_MAX ? a.most >> count : kUnbounded};
      case Op::bit_and: return masked(a, right.bits);
      case Op::sign_extend_low:
        if (a.most << count <= INT32_MAX) return a;
        return std::nullopt;
      default: return std::nullopt;
    }
  }

  Known result_of(const Instruction& instruction) const {
    switch (instruction.op) {
      case Op::local_id: return local_id(instruction.immediate);
      case Op::group_id:
        return {{},
                facts_.has_narrow_ids
                    ? kMostNarrowItems / shape_.group_size.at(instruction.immediate)
                    : kUnbounded};
      case Op::load: return loaded(instruction);
      case Op::low: return known_[instruction.operands[0]];
      case Op::zext:
      case Op::sext: return extended(known_[instruction.operands[0]], instruction.op == Op::sext);
      default: break;
    }
    if (is_access(instruction.op) || crosses_lanes(instruction.op)) return {};
    if (instruction.operands.size() == 2 && instruction.type != program::Type::b1) {
      if (const std::optional<Known> known = combined(instruction)) return *known;
    }
    return {level_form(instruction)};
  }

  const program::WaveCode& code_;
  const std::vector<bool>& varies_;
  const LaunchShape& shape_;
  const HostFacts& facts_;
  std::vector<Known> known_;
};

}  // namespace

std::vector<LaneForm> find_lane_forms(const Lowering& lowering, const HostFacts& facts) {
  return FormFinder(lowering, facts).run();
}

}  // namespace clscope::sim
