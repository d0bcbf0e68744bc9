#include "sim/exec/memory/atomics.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "sim/exec/memory/slow_path.h"

namespace clscope::sim {
namespace {

using program::AtomicOp;

template <class T>
T updated(AtomicOp op, T old, T value, T replacement) {
  using Signed = std::make_signed_t<T>;
  using Float = std::conditional_t<sizeof(T) == 4, float, double>;
  const auto old_float = std::bit_cast<Float>(old);
  const auto value_float = std::bit_cast<Float>(value);
  switch (op) {
    case AtomicOp::exchange: return value;
    case AtomicOp::compare_exchange: return old == value ? replacement : old;
    case AtomicOp::add: return old + value;
    case AtomicOp::sub: return old - value;
    case AtomicOp::bit_and: return old & value;
    case AtomicOp::bit_or: return old | value;
    case AtomicOp::bit_xor: return old ^ value;
    case AtomicOp::nand: return ~(old & value);
    case AtomicOp::smin: return std::min<Signed>(old, value);
    case AtomicOp::smax: return std::max<Signed>(old, value);
    case AtomicOp::umin: return std::min(old, value);
    case AtomicOp::umax: return std::max(old, value);
    case AtomicOp::fadd: return std::bit_cast<T>(old_float + value_float);
    case AtomicOp::fsub: return std::bit_cast<T>(old_float - value_float);
    case AtomicOp::fmin: return std::bit_cast<T>(std::fmin(old_float, value_float));
    case AtomicOp::fmax: break;
  }
  return std::bit_cast<T>(std::fmax(old_float, value_float));
}

template <class T>
T apply(const MemoryStep& step, Wave& wave, unsigned lane, std::byte* to) {
  const AtomicOp op = step.access.atomic;
  const auto operand = [&](unsigned index) {
    T value;
    std::memcpy(&value, wave.registers + step.operands[index] + lane * sizeof(T), sizeof value);
    return value;
  };
  const T value = operand(0);
  const T replacement = op == AtomicOp::compare_exchange ? operand(1) : 0;
  T& memory = *reinterpret_cast<T*>(to);
  if (step.access.space == program::Space::local)
    return std::exchange(memory, updated(op, memory, value, replacement));

  const std::atomic_ref<T> shared(memory);
  T old = shared.load();
  for (T next = updated(op, old, value, replacement); next != old;
       next = updated(op, old, value, replacement)) {
    if (shared.compare_exchange_weak(old, next)) {
      wave.wrote_global = true;
      break;
    }
  }
  return old;
}

}  // namespace

std::uint64_t atomic_result(AtomicOp op, unsigned bytes, std::uint64_t old, std::uint64_t value,
                            std::uint64_t replacement) {
  return bytes == 8 ? updated<std::uint64_t>(op, old, value, replacement)
                    : updated<std::uint32_t>(op, old, value, replacement);
}

std::uint64_t apply_atomic(const MemoryStep& step, Wave& wave, unsigned lane, std::byte* to) {
  return step.bytes == 8 ? apply<std::uint64_t>(step, wave, lane, to)
                         : apply<std::uint32_t>(step, wave, lane, to);
}

}  // namespace clscope::sim
