#include "sim/timing/sampling/rehearsal.h"

#include <algorithm>
#include <cmath>

#include "sim/exec/memory/undo_log.h"
#include "sim/timing/sampling/probes.h"

namespace clscope::sim::timing {
namespace {

using program::Space;

// By how much two launches may differ, as a share of the whole.
constexpr double kToleratedInstructions = 0.02;
constexpr double kToleratedLanes = 0.05;
constexpr double kToleratedDemand = 0.25;  // Chance moves that of a few groups a good deal.

constexpr std::uint64_t kGroupsPerProbe = 128;
constexpr std::uint64_t kMostProbes = 8;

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

Rehearsal::Rehearsal(const arch::Device& device, const ActiveLaunch& launch)
    : written_(written_memory(launch)),
      copies_(std::make_unique_for_overwrite<std::byte[]>(bytes_of(written_))) {
  std::byte* copy = copies_.get();
  for (const BufferBinding& memory : written_) copy = std::copy_n(memory.host, memory.size, copy);

  // A race between groups must not decide whether the launch is timed.
  Launch rehearsed = launch.launch;
  if (launch.code->dependences.on_own_writes) rehearsed.host_threads = 1;
  Execution execution(rehearsed);
  const std::uint64_t groups = execution.group_count();
  std::vector<std::uint64_t> probes;
  if (launch.code->dependences.on_data.addresses) {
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
