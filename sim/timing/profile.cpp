#include "sim/timing/profile.h"

namespace clscope::sim::timing {
namespace {

using program::Unit;

double& at(CauseShares& shares, Cause cause) { return shares[static_cast<std::size_t>(cause)]; }

Cause cause_of_issue(const program::MachineInstruction& instruction) {
  switch (instruction.unit) {
    case Unit::vector_alu: return Cause::alu;
    case Unit::branch: return Cause::branch;
    case Unit::barrier: return Cause::barrier;
    case Unit::lds:
    case Unit::gds: return Cause::lds;
    case Unit::scalar_memory: return Cause::scalar_memory;
    case Unit::vector_memory:
    case Unit::texture: return Cause::memory_latency;
    default: return Cause::scalar;
  }
}

double count_of(const arch::Device& device, Part part) {
  const double cus = device.compute_units;
  const bool is_rdna = device.core == arch::Core::rdna;
  switch (part) {
    case Part::vector_alu:
    case Part::transcendental: return cus * device.simd.per_cu;
    case Part::scalar_alu: return is_rdna ? cus * device.simd.per_cu : cus;
    case Part::lds:
    case Part::load_store: return cus;
    case Part::scalar_cache: return std::ceil(cus / device.scalar_cache.shared_by_cus);
    case Part::l1: return std::ceil(cus / device.l1.shared_by_cus);
    case Part::l2:
    case Part::atomics: return device.l2.slices;
    case Part::infinity_cache: return device.infinity_cache.slices;
    case Part::fast_path:
    case Part::complete_path:
    case Part::vram: return device.memory_channels();
    default: return 1;
  }
}

void add_part_shares(Profile& profile) {
  const TimedKernel& code = *profile.run.code;
  auto& ticks = profile.part_shares;
  const auto add = [&](Part part, double more) { ticks[static_cast<std::size_t>(part)] += more; };
  for (const TimedInstruction& each : code.instructions) {
    const double runs = profile.visits_of(each).waves;
    add(Part::vector_alu, runs * each.cost.vector);
    add(Part::transcendental, runs * each.cost.side);
    add(Part::scalar_alu, runs * each.cost.scalar);
  }
  for (const Step& step : code.steps) {
    if (step.memory == nullptr) continue;
    const PartCounts& busy = profile.run.memory[step.memory_index].busy;
    for (std::size_t part = 0; part < ticks.size(); ++part)
      ticks[part] += busy.values[part] * profile.scale_of(step);
  }
  add(Part::dispatcher, profile.extent.waves * kClock / profile.device.dispatch.waves_per_clock);
  for (std::size_t part = 0; part < ticks.size(); ++part) {
    const double peak = count_of(profile.device, static_cast<Part>(part)) *
                        std::max<std::uint64_t>(profile.cycles, 1) * kClock;
    ticks[part] = std::min(1.0, ticks[part] / peak);
  }
}

}  // namespace

double Profile::scale_of(const Step& step) const {
  if (step.block == program::kNone) return run.waves == 0 ? 0 : 1.0 * extent.waves / run.waves;
  const std::uint64_t timed = run.blocks[step.block].waves;
  return timed == 0 ? 0 : 1.0 * extent.blocks[step.block].waves / timed;
}

double Profile::cycles_of(const Step& step, bool contended) const {
  const StepTally& tally = run.steps[&step - run.code->steps.data()];
  return (contended ? tally.contended : tally.waited) * scale_of(step) * cycles_per_tick;
}

const BlockCount& Profile::visits_of(const TimedInstruction& instruction) const {
  return extent.blocks[run.code->steps[instruction.step].block];
}

Profile::Profile(const arch::Device& device, const Run& run, const Extent& extent,
                 std::uint64_t cycles)
    : device(device),
      run(run),
      extent(extent),
      cycles(cycles),
      cycles_per_tick(1),
      instructions(run.code->instructions.size()) {
  const TimedKernel& code = *run.code;
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    const TimedInstruction& each = code.instructions[i];
    const Step& step = code.steps[each.step];
    const double runs = visits_of(each).waves;
    at(instructions[i], cause_of_issue(*each.machine)) += runs * each.cost.interval;
    at(instructions[i], Cause::dependency) += runs * each.stall;
    at(instructions[i], Cause::clause_switch) += runs * each.clause_switch;
    if (step.kind != Step::Kind::compute || step.vector + step.scalar == 0) continue;
    // A step's wait for its unit falls to its instructions by their use of it.
    const double part = step.vector != 0
                            ? 1.0 * (each.cost.vector + each.cost.side) / (step.vector + step.side)
                            : 1.0 * each.cost.scalar / step.scalar;
    at(instructions[i], cause_of(step, false)) += part * cycles_of(step, false);
  }
  for (const Step& step : code.steps) {
    if (step.kind == Step::Kind::compute) continue;
    CauseShares& shares =
        step.instruction == program::kNone ? of_no_instruction : instructions[step.instruction];
    for (const bool contended : {false, true})
      at(shares, cause_of(step, contended)) += cycles_of(step, contended);
  }
  at(of_no_instruction, Cause::launch) += run.steps[0].elapsed * scale_of(code.steps[0]);

  double ticks = 0;
  for (const double each : of_no_instruction) ticks += each;
  for (const CauseShares& shares : instructions) {
    for (const double each : shares) ticks += each;
  }
  const std::uint64_t fixed =
      ticks > 0 ? std::min(cycles, (run.first_dispatch - run.start) / kClock) : cycles;
  cycles_per_tick = (cycles - fixed) / std::max(ticks, 1.0);
  for (double& each : of_no_instruction) each *= cycles_per_tick;
  for (CauseShares& shares : instructions) {
    for (double& each : shares) each *= cycles_per_tick;
  }
  at(of_no_instruction, Cause::launch) += fixed;
  add_part_shares(*this);
}

}  // namespace clscope::sim::timing
