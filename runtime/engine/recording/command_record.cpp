#include "runtime/engine/recording/command_record.h"

#include <fmt/core.h>

#include <cmath>

#include "report/records.h"
#include "runtime/engine/scheduler/queue.h"

namespace clscope::runtime {
namespace {

namespace json = report::json;

const char* name_of_command(CommandKind kind) {
  switch (kind) {
    case CommandKind::marker: return "marker";
    case CommandKind::barrier: return "barrier";
    case CommandKind::launch: return "launch";
    case CommandKind::read: return "read";
    case CommandKind::write: return "write";
    case CommandKind::copy: return "copy";
    case CommandKind::fill: return "fill";
    case CommandKind::map: return "map";
    case CommandKind::unmap: return "unmap";
    case CommandKind::migrate: return "migrate";
    case CommandKind::free: return "free";
  }
  return "";
}

json::array buffer_records(const KernelLaunch& work) {
  json::array buffers;
  const program::Kernel& kernel = work.kernel();
  for (std::size_t index = 0; index < kernel.objects.size(); ++index) {
    const program::MemoryObject& object = kernel.objects[index];
    if (object.kind != program::ObjectKind::parameter) continue;
    const sim::BufferBinding* memory = memory_of(work.launch.arguments.at(object.index));
    if (memory == nullptr || memory->host == nullptr) continue;
    buffers.push_back(json::object{{"name", object.name},
                                   {"object", index},
                                   {"bytes", memory->size},
                                   {"home", memory->in_host_memory ? "host-memory" : "vram"}});
  }
  return buffers;
}

void add_launch_activity(json::object& record, const sim::LaunchTiming& timing, double clock_mhz) {
  using sim::Counter;
  const auto gbs = [&](Counter read, Counter written) {
    return std::round(10.0 * (timing.counters[read] + timing.counters[written]) / timing.time_ns) /
           10;
  };
  record["engine"] = "compute";
  record["cycles"] = timing.cycles;
  record["bound_by"] = timing.bound_by;
  record["rates"] = {
      {"video memory GB/s", gbs(Counter::vram_read_bytes, Counter::vram_write_bytes)},
      {"host memory GB/s", gbs(Counter::host_read_bytes, Counter::host_write_bytes)},
      {"waves per CU", std::round(timing.mean_waves_per_cu * 10) / 10}};
  json::array units;
  for (std::size_t unit = 0; unit < timing.compute_units.size(); ++unit) {
    const sim::ComputeUnitUse& use = timing.compute_units[unit];
    const auto in_ns = [&](std::uint64_t cycles) { return std::floor(cycles * 1000 / clock_mhz); };
    if (use.groups > 0)
      units.push_back(json::array{unit, use.groups, in_ns(use.start), in_ns(use.end)});
  }
  if (!units.empty()) record["compute_units"] = std::move(units);
}

}  // namespace

json::object launch_record(const Event& event, const sim::FinishedJob& job, Mode mode) {
  const KernelLaunch& work = *event.command.launch;
  const sim::Launch& launch = work.launch;
  const auto axes = [&](const auto& sizes) {
    return json::array(sizes.begin(), sizes.begin() + launch.dimensions);
  };
  json::object record{{"kernel", work.kernel().name},
                      {"device", event.device->product()},
                      {"device_index", event.device->index},
                      {"mode", name_of(mode)},
                      {"global_size", axes(launch.global_size)},
                      {"group_size", axes(launch.group_size)},
                      {"completed", job.execution.completed},
                      {"buffers", buffer_records(work)}};
  if (mode != Mode::fast) {
    record["start_ns"] = job.start_ns;
    report::add_timing(record, job.timing);
    return record;
  }
  record["occupancy"] = report::occupancy_record(work.occupancy);
  for (const char* untimed : {"cycles", "time_ns", "wave_instructions", "bound_by"})
    record[untimed];
  record["simulated_fraction"] = 0;
  record["counters"].emplace_object();
  record["lines"].emplace_array();
  return record;
}

json::object timeline_record(const Event& event, const sim::FinishedJob& job) {
  constexpr std::array kDirections = {"to the device", "to the host", "within the device", "filled",
                                      "to another device"};
  const Command& command = event.command;
  json::object record{
      {"id", event.number},
      {"name", command.launch ? command.launch->kernel().name : name_of_command(command.kind)},
      {"device_index", event.device->index},
      {"queued_ns", event.queued_ns},
      {"start_ns", job.start_ns},
      {"end_ns", job.end_ns},
      {"follows", json::array(event.follows.begin(), event.follows.end())}};
  if (event.queue) {
    record["queue"] = event.queue->number;
  } else {
    record["name"] = command.transfer->kind == sim::TransferKind::to_host ? "download" : "upload";
  }
  if (command.launch) add_launch_activity(record, job.timing, event.device->card.clock_mhz);
  if (command.transfer) {
    record["bytes"] = command.transfer->bytes;
    record["direction"] = kDirections.at(static_cast<std::size_t>(command.transfer->kind));
    record["engine"] = job.dma_engine ? fmt::format("DMA {}", *job.dma_engine) : "compute";
  }
  return record;
}

}  // namespace clscope::runtime
