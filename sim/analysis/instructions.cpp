#include "sim/analysis/instructions.h"

#include <numeric>

#include "sim/analysis/rounder.h"

namespace clscope::sim::analysis {
namespace {

using arch::isa::Unit;

// These are counted in the wave code, so that a kernel has the same count on every card: a division
// is one operation, however many instructions a card needs for it.
double flops_of(const Profile& profile) {
  const std::vector<program::Block>& blocks = profile.launch.kernel().code.blocks;
  double flops = 0;
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    unsigned per_lane = 0;
    for (const program::Instruction& each : blocks[block].instructions)
      per_lane += info_of(each.op).flops;
    flops += 1.0 * per_lane * profile.totals.blocks[block].lanes;
  }
  return flops;
}

void count(const TimedInstruction& instruction, const BlockCount& visits, Counters& counters) {
  const program::MachineInstruction& machine = *instruction.machine;
  const auto add = [&](Counter counter) { counters[counter] += visits.waves; };
  switch (instruction.unit) {
    case Unit::vector_alu:
      add(Counter::vector_alu_instructions);
      counters[Counter::active_lanes] += visits.lanes;
      if (arch::isa::opcode_of(machine.opcode).rate == arch::isa::Rate::transcendental)
        add(Counter::transcendental_operations);
      break;
    case Unit::scalar_alu: add(Counter::scalar_alu_instructions); break;
    case Unit::scalar_memory: add(Counter::scalar_memory_instructions); break;
    case Unit::texture: add(Counter::texture_instructions); [[fallthrough]];
    case Unit::vector_memory: add(Counter::vector_memory_instructions); break;
    case Unit::lds: add(Counter::lds_instructions); break;
    case Unit::branch: add(Counter::branch_instructions); break;
    case Unit::barrier: add(Counter::barriers); break;
    default: break;
  }
  if (machine.opens_clause != program::Clause::none) add(Counter::clauses);
  if (machine.memory.path == program::MemoryPath::complete) add(Counter::complete_path_accesses);
  for (const program::VliwSlot& slot : machine.slots) {
    add(Counter::vliw_operations);
    if (slot.slot >= 4) add(Counter::transcendental_operations);
    if (slot.memory.source != program::AddressSource::none) add(Counter::lds_instructions);
  }
}

}  // namespace

void add_instructions(const Profile& profile, LaunchTiming& result, Counters& counters) {
  Rounder rounder(result.cycles);
  for (std::size_t i = 0; i < profile.instructions.size(); ++i) {
    const TimedInstruction& each = profile.code.instructions[i];
    const BlockCount& visits = profile.visits_of(each);
    result.wave_instructions += visits.waves;
    count(each, visits, counters);
    if (!result.details || visits.waves == 0) continue;
    const auto& causes = profile.instructions[i].values;
    result.details->instructions.push_back(
        {each.machine->position, visits.waves,
         rounder.take(std::accumulate(causes.begin(), causes.end(), 0.0)),
         std::string(kCauses[std::ranges::max_element(causes) - causes.begin()].name)});
  }
  if (result.details) {
    std::ranges::sort(result.details->instructions, {}, &results::InstructionCycles::position);
  }
  result.flops = flops_of(profile);
}

}  // namespace clscope::sim::analysis
