#include "sim/timing/sampling/rehearsal.h"

#include <algorithm>
#include <cmath>

#include "sim/exec/memory/undo_log.h"
#include "sim/timing/sampling/probes.h"

namespace clscope::sim::timing {
namespace {

using program::Op;
using program::Space;

// By how much two launches may differ, as a share of the whole.
constexpr double kToleratedInstructions = 0.02;
constexpr double kToleratedLanes = 0.05;
constexpr double kToleratedDemand = 0.25;  // Chance moves that of a few groups a good deal.

constexpr std::uint64_t kGroupsPerProbe = 128;
constexpr std::uint64_t kMostProbes = 8;

// A phi's choice needs no following, since a branch on data makes the kernel dependent in any case.
std::vector<bool> find_loaded_values(const program::WaveCode& code) {
  std::vector<bool> is_loaded(code.values.size());
  const auto depends = [&](program::ValueId value) {
    return value != program::kNone && is_loaded[value];
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (const program::Block& block : code.blocks) {
      for (const program::Phi& phi : block.phis) {
        if (is_loaded[phi.result] ||
            std::ranges::none_of(phi.incoming, depends, &program::Incoming::value))
          continue;
        is_loaded[phi.result] = changed = true;
      }
      for (const program::Instruction& each : block.instructions) {
        const bool loads = each.op == Op::load || each.op == Op::atomic ||
                           each.op == Op::image_load || each.op == Op::image_sample;
        if (each.result == program::kNone ||
            !(loads || std::ranges::any_of(each.operands, depends)))
          continue;
        for (unsigned i = 0; i < each.result_count; ++i) is_loaded[each.result + i] = true;
      }
    }
  }
  return is_loaded;
}

// The operands that say where an instruction goes in memory, or in the registers.
std::span<const program::ValueId> address_of(const program::Instruction& instruction) {
  const std::span<const program::ValueId> operands = instruction.operands;
  switch (instruction.op) {
    case Op::load:
    case Op::store:
    case Op::atomic:
    case Op::count_indices: return operands.first(1);
    case Op::image_load:
    case Op::image_sample:
    case Op::image_store: return operands.first(4);
    default: return {};
  }
}

// All the memory that the launch may write and that outlasts it.
std::vector<BufferBinding> written_memory(const ActiveLaunch& active) {
  const program::Kernel& kernel = active.kernel();
  const Launch& launch = active.launch;
  bool may_write_any = false;
  bool writes_variables = false;
  std::vector<bool> is_written(launch.arguments.size());
  for (const program::Access& access : kernel.code.accesses) {
    if (access.kind == program::AccessKind::load || access.space == Space::local ||
        access.space == Space::private_)
      continue;
    if (access.object == program::kNone) {
      may_write_any = true;
      continue;
    }
    const program::MemoryObject& object = kernel.objects[access.object];
    if (object.kind == program::ObjectKind::parameter) is_written[object.index] = true;
    writes_variables |= object.kind == program::ObjectKind::program_data;
  }
  std::vector<BufferBinding> written;
  for (std::size_t index = 0; index < is_written.size(); ++index) {
    const BufferBinding* memory = memory_of(launch.arguments[index]);
    const bool is_counter = kernel.parameters[index].kind == program::ParameterKind::counter;
    if (memory != nullptr && (may_write_any || is_written[index] || is_counter))
      written.push_back(*memory);
  }
  if (may_write_any)
    written.insert(written.end(), launch.other_memory.begin(), launch.other_memory.end());
  if (may_write_any || writes_variables) written.push_back(variables_of(*launch.program));
  std::erase_if(written, [](const BufferBinding& memory) {
    return memory.size == 0 || !(memory.writable || memory.is_unprotected);
  });
  return written;
}

std::uint64_t bytes_of(const std::vector<BufferBinding>& memory) {
  std::uint64_t bytes = 0;
  for (const BufferBinding& each : memory) bytes += each.size;
  return bytes;
}

}  // namespace

DataDependence::DataDependence(const program::WaveCode& code) {
  const std::vector<bool> is_loaded = find_loaded_values(code);
  const auto depends = [&](program::ValueId value) {
    return value != program::kNone && is_loaded[value];
  };
  for (const program::Block& block : code.blocks) {
    of_control |= block.exit == program::Exit::branch && depends(block.condition);
    for (const program::Instruction& each : block.instructions)
      of_addresses |= std::ranges::any_of(address_of(each), depends);
  }
}

bool Workload::is_like(const Workload& other, const TimedKernel& code) const {
  const auto has_like = [&](std::uint64_t BlockCount::* count, double tolerated) {
    double all = 0;
    double different = 0;
    for (std::size_t block = 0; block < blocks.size(); ++block) {
      const double own = blocks[block].*count;
      all += own * code.blocks[block].instructions;
      different += std::abs(own - other.blocks[block].*count) * code.blocks[block].instructions;
    }
    return different <= tolerated * all;
  };
  // `floor` keeps a demand that is too small to matter from counting.
  const auto demands_like = [&](double Demand::* part, double floor) {
    return std::abs(demand.*part - other.demand.*part) <=
           kToleratedDemand * (std::min(demand.*part, other.demand.*part) + floor);
  };
  return has_like(&BlockCount::waves, kToleratedInstructions) &&
         has_like(&BlockCount::lanes, kToleratedLanes) &&
         demands_like(&Demand::requests, demand.instructions / 32) &&
         demands_like(&Demand::scatter, 8 * demand.requests + demand.instructions / 4) &&
         demands_like(&Demand::serial_clocks, demand.instructions / 4);
}

std::uint64_t Rehearsal::bytes_for(const ActiveLaunch& launch) {
  return bytes_of(written_memory(launch));
}

Rehearsal::Rehearsal(const arch::Device& device, const ActiveLaunch& launch,
                     DataDependence dependence)
    : written_(written_memory(launch)),
      copies_(std::make_unique_for_overwrite<std::byte[]>(bytes_of(written_))) {
  std::byte* copy = copies_.get();
  for (const BufferBinding& memory : written_) copy = std::copy_n(memory.host, memory.size, copy);

  Execution execution(launch.launch);
  const std::uint64_t groups = execution.group_count();
  std::vector<std::uint64_t> probes;
  if (dependence.of_addresses) {
    const std::uint64_t count = std::clamp<std::uint64_t>(groups / kGroupsPerProbe, 1, kMostProbes);
    for (std::uint64_t i = 0; i < count; ++i) probes.push_back(groups * i / count);
    workload.demand = demand_of(device, execution, *launch.code, probes);
  }
  if (!execution.abandoned()) {
    execution.run(
        {.repeatable = true, .skip = probes, .resident_groups = launch.occupancy.resident_groups});
  }
  result = execution.finish();
  workload.blocks = result.blocks;
}

void Rehearsal::take_back() {
  const std::byte* copy = copies_.get();
  for (const BufferBinding& memory : written_) {
    // The host may have protected memory that the launch could have written, and did not.
    if (!std::equal(copy, copy + memory.size, memory.host))
      std::copy_n(copy, memory.size, memory.host);
    copy += memory.size;
  }
}

}  // namespace clscope::sim::timing
