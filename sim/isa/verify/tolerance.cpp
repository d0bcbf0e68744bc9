#include "sim/isa/verify/tolerance.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace clscope::sim {
namespace {

using program::Op;
using program::Type;

Tolerance tolerance_of(const program::Instruction& instruction) {
  switch (instruction.op) {
    case Op::fmin:
    case Op::fmax: return Tolerance::any_zero;
    case Op::fdiv:
    case Op::sqrt:
    case Op::rcp:
    case Op::rsqrt:
    case Op::exp2:
    case Op::log2: return Tolerance::last_bits;
    case Op::sin:
    case Op::cos: return Tolerance::last_angle;
    case Op::frexp_exponent:
    case Op::float_to_half: return Tolerance::exact;
    default: break;
  }
  const bool gives_float = is_float(instruction.op) && !is_comparison(instruction.op) &&
                           (instruction.type == Type::f32 || instruction.type == Type::f64);
  return gives_float ? Tolerance::any_nan : Tolerance::exact;
}

bool passes_operand_on(Op op) {
  return op == Op::select || op == Op::extract || op == Op::fneg || op == Op::fabs;
}

template <class Float, class Bits>
bool is_close(Tolerance tolerance, Bits expected, Bits found) {
  constexpr Bits kMostUlps = 4;
  const auto a = std::bit_cast<Float>(expected);
  const auto b = std::bit_cast<Float>(found);
  return (std::isnan(a) && std::isnan(b)) || (tolerance >= Tolerance::any_zero && a == b) ||
         (tolerance >= Tolerance::last_bits &&
          std::max(expected, found) - std::min(expected, found) <= kMostUlps) ||
         (tolerance >= Tolerance::last_angle && std::abs(a - b) <= 0x1p-11);
}

}  // namespace

std::vector<Tolerance> find_tolerances(const program::WaveCode& code) {
  std::vector<Tolerance> tolerances(code.values.size());
  for (bool changed = true; changed;) {
    changed = false;
    const auto widen = [&](program::ValueId value, Tolerance tolerance) {
      changed = changed || tolerance > tolerances[value];
      tolerances[value] = std::max(tolerances[value], tolerance);
    };
    for (const program::Block& block : code.blocks) {
      for (const program::Phi& phi : block.phis) {
        for (const program::Incoming& in : phi.incoming) widen(phi.result, tolerances[in.value]);
      }
      for (const program::Instruction& each : block.instructions) {
        if (each.result_count != 1) continue;
        widen(each.result, tolerance_of(each));
        if (!passes_operand_on(each.op)) continue;
        for (const program::ValueId operand : each.operands)
          widen(each.result, tolerances[operand]);
      }
    }
  }
  return tolerances;
}

bool is_within(Tolerance tolerance, program::Width width, std::uint64_t expected,
               std::uint64_t found) {
  if (expected == found) return true;
  if (tolerance == Tolerance::exact) return false;
  return width == program::Width::b64 ? is_close<double>(tolerance, expected, found)
                                      : is_close<float, std::uint32_t>(tolerance, expected, found);
}

}  // namespace clscope::sim
