#include "sim/timing/issue_rules.h"

namespace clscope::sim::timing {
namespace {

using program::AluClass;
using program::MachineInstruction;
using program::Unit;

// Two waves alternate, so a wave issues one bundle in the time of two.
IssueCost terascale_cost(const arch::Device& device, const MachineInstruction& instruction) {
  const Tick latency = clocks(device.alu.latency_clocks);
  if (instruction.unit != Unit::vector_alu) return {.interval = kClock};
  double passes = 1;
  if (instruction.alu == AluClass::fp64_fma && device.fp64_rate > 0) {
    const double of_one_per_bundle =
        1.0 / (device.vliw.vector_slots + device.vliw.transcendental_slots);
    passes = of_one_per_bundle / device.fp64_rate;
  }
  const Tick busy = clocks(passes * device.wave_size / device.simd.lanes);
  Tick interval = std::max(2 * busy, latency);
  if (std::ranges::any_of(instruction.slots,
                          [](const auto& slot) { return slot.memory.returns_value; })) {
    interval = std::max(interval, clocks(device.lds.latency_clocks));
  }
  return {.interval = interval, .vector = busy};
}

// As a multiple of the time of a single-issue fp32 operation.
double passes_of(const arch::Device& device, const MachineInstruction& instruction) {
  const arch::Alu& alu = device.alu;
  const bool is_rdna = device.core == arch::Core::rdna;
  // Work that the back end left in fp64 or fp16 on a card without them runs at the least rate.
  const double fp64 = 1 / (device.fp64_rate > 0 ? device.fp64_rate : 1.0 / 16);
  // A dual-issue SIMD takes both halves of a wave64 at once, in simple fp32 operations.
  const bool is_paired = device.fp32_issue == 2 && device.wave_size == 64 &&
                         instruction.text.find("_f32") != std::string::npos;
  switch (instruction.alu) {
    case AluClass::simple: return is_paired ? 0.5 : 1;
    case AluClass::fused_fma32: return (is_paired ? 0.5 : 1) / alu.fma_rate;
    case AluClass::convert: return 1 / alu.convert_rate;
    case AluClass::multiply32:
    case AluClass::multiply64: return 1 / alu.int_multiply_rate;
    case AluClass::wide_integer: return 2;
    case AluClass::transcendental: return 1 / alu.transcendental_rate;
    case AluClass::fp64_add: return is_rdna ? fp64 : std::max(1.0, fp64 / 2);
    case AluClass::fp64_fma:
    case AluClass::fp64_transcendental: return fp64;
    case AluClass::fp16: {
      const bool is_packed = instruction.text.starts_with("v_pk_");
      if (device.fp16_rate == 0) return 1;
      return is_packed ? 2 / device.fp16_rate : std::max(1.0, 1 / device.fp16_rate);
    }
    case AluClass::dual: return 2.0 / device.fp32_issue;
  }
  return 1;
}

// RDNA's long operations pass through a deeper pipeline.
unsigned extra_rdna_clocks(AluClass alu) {
  if (alu == AluClass::fp64_transcendental) return 4;
  return alu == AluClass::transcendental || alu == AluClass::fp64_add || alu == AluClass::fp64_fma
             ? 2
             : 0;
}

}  // namespace

IssueCost issue_cost(const arch::Device& device, const MachineInstruction& instruction) {
  if (device.core == arch::Core::terascale) return terascale_cost(device, instruction);
  const bool is_rdna = device.core == arch::Core::rdna;
  // GCN's SIMDs take turns, one in each clock.
  const Tick turn = is_rdna ? kClock : clocks(device.simd.per_cu);
  if (instruction.unit == Unit::scalar_alu) {
    const bool saves_mask = !is_rdna && instruction.text.find("saveexec") != std::string::npos;
    return {.interval = saves_mask ? 2 * turn : turn,
            .latency = clocks(device.alu.scalar_latency_clocks),
            .scalar = kClock};
  }
  if (instruction.unit != Unit::vector_alu) {
    const bool is_hint = is_rdna && instruction.unit == Unit::other;
    return {.interval = is_hint ? 0 : turn,
            .scalar = instruction.unit == Unit::scalar_memory ? kClock : 0};
  }
  const double pass = 1.0 * device.wave_size / device.simd.lanes;
  const Tick busy = clocks(pass * passes_of(device, instruction));
  const Tick latency =
      clocks(device.alu.latency_clocks) + busy - std::min(busy, is_rdna ? kClock : clocks(pass));
  if (!is_rdna) return {.interval = std::max(busy, turn), .latency = latency, .vector = busy};
  const bool is_aside = instruction.alu == AluClass::transcendental;
  const Tick issue = is_aside ? clocks(pass) : busy;
  return {.interval = issue,
          .latency = latency + clocks(extra_rdna_clocks(instruction.alu)),
          .vector = issue,
          .side = is_aside ? busy : 0};
}

}  // namespace clscope::sim::timing
