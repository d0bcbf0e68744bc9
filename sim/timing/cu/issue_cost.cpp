#include "sim/timing/cu/issue_cost.h"

namespace clscope::sim::timing {
namespace {

namespace isa = arch::isa;
using isa::Rate;
using isa::Unit;
using program::MachineInstruction;

// Two waves alternate on a VLIW SIMD, so each issues one bundle in the time of two.
IssueCost vliw_cost(const arch::Device& device, const MachineInstruction& instruction) {
  if (isa::unit_of(instruction) != Unit::vector_alu) return {.interval = kClock};
  const bool has_fp64 = std::ranges::any_of(instruction.slots, [](const program::VliwSlot& slot) {
    return is_fp64(isa::opcode_of(slot.opcode).rate);
  });
  double passes = 1;
  if (has_fp64 && device.fp64_rate > 0) {
    // One fp64 multiply-add fills a bundle. A card with a lower rate than that repeats the bundle.
    const double rate_of_one_per_bundle =
        1.0 / (device.vliw.vector_slots + device.vliw.transcendental_slots);
    passes = rate_of_one_per_bundle / device.fp64_rate;
  }
  const Tick busy = clocks(passes * device.wave_size / device.simd.lanes);
  Tick interval = std::max(2 * busy, clocks(device.alu.latency_clocks));
  const bool reads_lds = std::ranges::any_of(
      instruction.slots, [](const program::VliwSlot& slot) { return slot.memory.returns_value; });
  if (reads_lds) interval = std::max(interval, clocks(device.lds.latency_clocks));
  return {.interval = interval, .vector_busy = busy};
}

// A vector instruction's time, as a multiple of that of a single-issue fp32 operation.
double passes_of(const arch::Device& device, const isa::Opcode& opcode) {
  const arch::Alu& alu = device.alu;
  // Work that the back end left in fp64 on a card without it runs at the lowest rate of any card.
  const double fp64 = 1 / (device.fp64_rate > 0 ? device.fp64_rate : 1.0 / 16);
  switch (opcode.rate) {
    case Rate::full: return 1;
    case Rate::fused_fma32: return 1 / alu.fma_rate;
    case Rate::convert: return 1 / alu.convert_rate;
    case Rate::multiply32: return 1 / alu.int_multiply_rate;
    case Rate::integer64: return 2;
    case Rate::quarter: return 4;
    case Rate::division_step: return device.rules().issue.division_step_passes;
    case Rate::transcendental: return 1 / alu.transcendental_rate;
    case Rate::fp64_add: return std::max(1.0, fp64 / device.rules().issue.fp64_adds_per_fma);
    case Rate::fp64_fma:
    case Rate::fp64_transcendental: return fp64;
    case Rate::fp16:
      if (device.fp16_rate == 0) return 1;
      return opcode.has(isa::kPacked) ? 2 / device.fp16_rate : std::max(1.0, 1 / device.fp16_rate);
    case Rate::dual_issue: return 2.0 / device.fp32_issue;
  }
  return 1;
}

unsigned extra_latency_clocks(const arch::FamilyRules::Issue& rules, Rate rate) {
  switch (rate) {
    case Rate::transcendental: return rules.transcendental_extra_clocks;
    case Rate::fp64_add:
    case Rate::fp64_fma: return rules.fp64_extra_clocks;
    case Rate::fp64_transcendental:
      return rules.transcendental_extra_clocks + rules.fp64_extra_clocks;
    default: return 0;
  }
}

// The least time between two instructions of one wave.
Tick issue_slot(const arch::Device& device) {
  return device.rules().issue.simds_take_turns ? clocks(device.simd.per_cu) : kClock;
}

IssueCost vector_alu_cost(const arch::Device& device, const isa::Opcode& opcode) {
  const arch::FamilyRules::Issue& rules = device.rules().issue;
  const double pass_clocks = 1.0 * device.wave_size / device.simd.lanes;
  // A dual-issue SIMD takes both halves of a wave64 at once, in some simple operations.
  const bool pairs_halves =
      device.fp32_issue == 2 && device.wave_size == 64 && opcode.has(isa::kPairsHalves);
  const Tick busy = clocks(pass_clocks * passes_of(device, opcode) * (pairs_halves ? 0.5 : 1));
  // `alu.latency_clocks` is that of an operation of one whole pass where SIMDs take turns, and
  // otherwise of one clock. A longer operation adds the rest of its time.
  const Tick included = rules.simds_take_turns ? clocks(pass_clocks) : kClock;
  const Tick latency = clocks(device.alu.latency_clocks) + busy - std::min(busy, included) +
                       clocks(extra_latency_clocks(rules, opcode.rate));
  // The vector ALU only hands a transcendental over to that unit.
  const bool is_handed_over = rules.has_transcendental_unit && opcode.rate == Rate::transcendental;
  // Long integer operations and fp64 hold both.
  const bool holds_both = rules.has_transcendental_unit &&
                          (is_fp64(opcode.rate) || opcode.rate == Rate::multiply32 ||
                           opcode.rate == Rate::integer64 || opcode.rate == Rate::quarter);
  const Tick vector_busy = is_handed_over ? clocks(pass_clocks) : busy;
  return {.interval = std::max(vector_busy, rules.simds_take_turns ? issue_slot(device) : 0),
          .latency = latency,
          .vector_busy = vector_busy,
          .transcendental_busy = is_handed_over || holds_both ? busy : 0};
}

}  // namespace

IssueCost issue_cost(const arch::Device& device, const MachineInstruction& instruction) {
  if (device.rules().instruction_set.is_vliw) return vliw_cost(device, instruction);
  const arch::FamilyRules::Issue& rules = device.rules().issue;
  const Tick slot = issue_slot(device);
  const isa::Opcode opcode = isa::opcode_of(instruction.opcode);
  switch (isa::unit_of(instruction)) {
    case Unit::vector_alu: return vector_alu_cost(device, opcode);
    case Unit::scalar_alu:
      return {.interval = slot * (opcode.has(isa::kSavesExec) ? rules.saveexec_issue_slots : 1),
              .latency = clocks(device.alu.scalar_latency_clocks),
              .scalar_busy = kClock};
    case Unit::scalar_memory: return {.interval = slot, .scalar_busy = kClock};
    case Unit::none: return {.interval = rules.hints_take_issue_slots ? slot : 0};
    default: return {.interval = slot};
  }
}

}  // namespace clscope::sim::timing
