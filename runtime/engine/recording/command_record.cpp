#include "runtime/engine/recording/command_record.h"

#include <fmt/core.h>

#include <cmath>

#include "runtime/engine/scheduler/queue.h"
#include "sim/analysis/explain.h"
#include "sim/analysis/kernel_record.h"

namespace clscope::runtime {
namespace {

std::vector<results::Buffer> buffer_records(const KernelLaunch& work) {
  std::vector<results::Buffer> buffers;
  const program::Kernel& kernel = work.kernel();
  for (std::uint32_t index = 0; index < kernel.objects.size(); ++index) {
    const program::MemoryObject& object = kernel.objects[index];
    if (object.kind != program::ObjectKind::parameter) continue;
    const sim::BufferBinding* memory = memory_of(work.launch.arguments.at(object.index));
    if (memory == nullptr || memory->host == nullptr) continue;
    const auto home = memory->in_host_memory ? program::Home::host_memory : program::Home::vram;
    buffers.push_back({object.name, index, memory->size, std::string(name_of(home))});
  }
  return buffers;
}

void add_launch_activity(results::Command& record, const sim::LaunchTiming& timing,
                         double clock_mhz) {
  using sim::Counter;
  const auto gbs = [&](Counter read, Counter written) {
    return std::round(10.0 * (timing.counters[read] + timing.counters[written]) / timing.time_ns) /
           10;
  };
  record.cycles = timing.cycles;
  record.bound_by = timing.bound_by;
  record.rates = {{"video memory GB/s", gbs(Counter::vram_read_bytes, Counter::vram_write_bytes)},
                  {"host memory GB/s", gbs(Counter::host_read_bytes, Counter::host_write_bytes)},
                  {"waves per CU", std::round(timing.mean_waves_per_cu * 10) / 10}};
  std::vector<results::ComputeUnitSpan> spans;
  for (std::size_t unit = 0; unit < timing.compute_units.size(); ++unit) {
    const sim::ComputeUnitUse& use = timing.compute_units[unit];
    const auto in_ns = [&](std::uint64_t cycles) { return std::floor(cycles * 1000 / clock_mhz); };
    if (use.groups > 0) spans.push_back({unit, use.groups, in_ns(use.start), in_ns(use.end)});
  }
  if (!spans.empty()) record.compute_units = std::move(spans);
}

}  // namespace

results::Launch launch_record(const Event& event, const sim::FinishedJob& job, Mode mode) {
  const KernelLaunch& work = *event.command.launch;
  const sim::Launch& launch = work.launch;
  if (!work.is_timed) mode = Mode::fast;
  const auto used_dimensions = [&](const auto& sizes) {
    return std::vector<std::uint64_t>(sizes.begin(), sizes.begin() + launch.dimensions);
  };
  results::Launch record{.kernel = work.kernel().name,
                         .number = work.number,
                         .device = event.device->product(),
                         .device_index = event.device->index,
                         .mode = std::string(name_of(mode)),
                         .global_size = used_dimensions(launch.global_size),
                         .group_size = used_dimensions(launch.group_size),
                         .completed = job.execution.completed,
                         .buffers = buffer_records(work),
                         .first_of_its_size = work.is_first_of_its_size};
  record.lds_bytes = work.needs.lds_bytes;
  if (work.verified_homes) record.verified_homes = *work.verified_homes;
  if (mode == Mode::fast) {
    record.no_timing.emplace();
    record.occupancy = sim::analysis::occupancy_record(work.occupancy);
  } else {
    record.start_ns = job.start_ns;
    record.timing = sim::analysis::timing_record(job.timing);
    record.occupancy = sim::analysis::occupancy_record(job.timing.occupancy);
  }
  return record;
}

results::Command timeline_record(const Event& event, const sim::FinishedJob& job) {
  constexpr std::array kDirections = {"to the device", "to the host", "within the device", "filled",
                                      "to another device"};
  const Command& command = event.command;
  results::Command record{
      .id = event.number,
      .name = command.launch ? command.launch->kernel().name : name_of(command.kind),
      .device_index = event.device->index,
      .queued_ns = event.queued_ns,
      .start_ns = job.start_ns,
      .end_ns = job.end_ns,
      .follows = event.follows};
  if (event.queue) {
    record.queue = event.queue->number;
  } else {
    record.name = command.transfer->kind == sim::TransferKind::to_host ? "download" : "upload";
  }
  if (command.launch) record.engine = "compute";
  if (command.launch && command.launch->is_timed)
    add_launch_activity(record, job.timing, event.device->card.running_mhz());
  if (command.transfer) {
    record.bytes = command.transfer->bytes;
    record.direction = kDirections.at(static_cast<std::size_t>(command.transfer->kind));
    record.engine = job.dma_engine ? fmt::format("DMA {}", *job.dma_engine) : "compute";
  }
  return record;
}

}  // namespace clscope::runtime
