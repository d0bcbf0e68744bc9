#include "report/records.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "arch/keys.h"

namespace clscope::report {
namespace {

using program::MachineInstruction;

double rounded(double value, double scale = 1e4) { return std::round(value * scale) / scale; }

template <class Items, class Convert>
json::array list(const Items& items, const Convert& convert) {
  json::array all;
  for (const auto& item : items) all.emplace_back(convert(item));
  return all;
}

template <class Items>
json::array list(const Items& items) {
  return json::array(items.begin(), items.end());
}

template <class Id, std::size_t N>
json::object counts(const sim::Counts<Id, N>& values, bool with_zeros = false) {
  json::object all;
  for (std::size_t index = 0; index < N; ++index) {
    const Id id = static_cast<Id>(index);
    if (with_zeros || values[id] != 0) all[name_of(id)] = values[id];
  }
  return all;
}

json::object variable_record(const program::Variable& variable) {
  json::object record{
      {"name", variable.name},
      {"line", variable.line},
      {"type", variable.type},
      {"homes", list(variable.homes, [](program::Home home) { return name_of(home); })},
      {"detail", variable.detail},
      {"why", variable.why},
      {"function", variable.function}};
  if (variable.points_to) record["points_to"] = name_of(*variable.points_to);
  if (variable.is_argument) record["is_argument"] = true;
  if (!variable.file.empty()) record["file"] = variable.file;
  if (variable.object != program::kNone) record["object"] = variable.object;
  return record;
}

std::vector<const MachineInstruction*> listing_of(const program::Kernel& kernel) {
  std::map<std::uint32_t, const MachineInstruction*> by_position;
  for (const program::MachineBlock& block : kernel.machine.blocks) {
    for (const MachineInstruction& each : block.instructions) by_position[each.position] = &each;
  }
  std::vector<const MachineInstruction*> listing;
  listing.reserve(by_position.size());
  for (const auto& [position, instruction] : by_position) listing.push_back(instruction);
  return listing;
}

json::object instruction_record(const MachineInstruction* instruction) {
  constexpr std::array kClauses = {"", "ALU", "fetch", "control"};
  json::object record{{"position", instruction->position},
                      {"line", instruction->line},
                      {"text", instruction->text},
                      {"live_vector", instruction->live_vector_registers},
                      {"live_scalar", instruction->live_scalar_registers}};
  if (!instruction->label.empty()) record["label"] = instruction->label;
  if (instruction->opens_clause != program::Clause::none) {
    record["clause"] = kClauses.at(static_cast<std::size_t>(instruction->opens_clause));
  }
  if (!instruction->slots.empty()) {
    record["slots"] = list(instruction->slots, [](const program::VliwSlot& slot) {
      return json::object{{"slot", slot.slot}, {"line", slot.line}, {"text", slot.text}};
    });
  }
  return record;
}

// A bundle is shared among its lines in proportion to the slots that each fills.
json::array packing_of(const program::VliwRules& rules,
                       const std::vector<const MachineInstruction*>& listing) {
  struct Use {
    double bundles = 0;
    unsigned operations = 0;
    unsigned in_t = 0;
    unsigned needing_t = 0;
  };
  std::map<std::uint32_t, Use> lines;
  for (const MachineInstruction* bundle : listing) {
    for (const program::VliwSlot& slot : bundle->slots) {
      Use& use = lines[slot.line];
      use.bundles += 1.0 / bundle->slots.size();
      ++use.operations;
      use.in_t += slot.slot >= 4;
      use.needing_t += slot.needs_t_unit;
    }
  }
  const unsigned width = rules.vector_slots + rules.transcendental_slots;
  return list(lines, [&](const auto& entry) {
    const auto& [line, use] = entry;
    return json::object{{"line", line},
                        {"bundles", rounded(use.bundles)},
                        {"operations", use.operations},
                        {"density", rounded(use.operations / (use.bundles * width))},
                        {"in_slot_t", use.in_t},
                        {"need_t_unit", use.needing_t}};
  });
}

// The points at which occupancy changes as one need grows.
template <class Field>
json::array curve(const arch::Device& device, arch::GroupNeeds needs, Field field,
                  std::uint32_t step, std::uint32_t most) {
  json::array points;
  double before = -1;
  for (std::uint32_t value = step; value <= most; value += step) {
    needs.*field = value;
    const double waves = arch::occupancy_of(device, needs).waves_per_cu;
    if (waves != before || value + step > most) points.push_back(json::array{value, waves});
    before = waves;
  }
  return points;
}

json::object access_record(const sim::AccessSample& access) {
  return {{"line", access.line},
          {"variable", access.variable},
          {"kind", access.kind == program::AccessKind::load    ? "load"
                   : access.kind == program::AccessKind::store ? "store"
                                                               : "atomic"},
          {"in_lds", access.in_lds},
          {"bytes", access.bytes},
          {"line_bytes", access.line_bytes},
          {"cost", access.cost},
          {"ideal_cost", access.ideal_cost},
          {"lanes", list(access.lanes, [](const sim::AccessSample::Lane& lane) {
             return json::array{lane.lane, lane.address, lane.bank, lane.channel};
           })}};
}

json::object details_record(const sim::LaunchTiming& timing) {
  return {{"instructions", list(timing.instructions,
                                [](const sim::InstructionCycles& each) {
                                  return json::array{each.position, each.executions, each.cycles,
                                                     name_of(each.main_cause)};
                                })},
          {"accesses", list(timing.accesses, access_record)},
          {"waves", list(timing.waves, [](const sim::WaveSpan& span) {
             return json::array{span.wave, span.simd,           span.group, span.start,
                                span.end,  name_of(span.cause), span.line};
           })}};
}

}  // namespace

json::object device_record(const arch::Device& device, bool sheet) {
  json::object record{{"product", device.product},
                      {"chip", device.chip},
                      {"family", device.family},
                      {"architecture", device.architecture},
                      {"cl_device_name", device.cl_device_name},
                      {"llvm_mcpu", device.llvm_mcpu},
                      {"kind", device.kind},
                      {"chips", device.chips},
                      {"compute_units", device.compute_units},
                      {"lanes_per_cu", device.lanes_per_cu()},
                      {"wave_size", device.wave_size},
                      {"base_mhz", device.base_mhz},
                      {"boost_mhz", device.clock_mhz},
                      {"fp32_issue", device.fp32_issue},
                      {"fp32_gflops", rounded(device.fp32_gflops(), 10)},
                      {"fp64_rate", device.fp64_rate},
                      {"fp64_gflops", rounded(device.fp64_gflops(), 10)},
                      {"fp16_rate", device.fp16_rate},
                      {"memory_type", device.memory.type},
                      {"memory_mib", device.memory.size_mib},
                      {"bus_bits", device.memory.bus_bits},
                      {"memory_mtps", device.memory.mtps},
                      {"bandwidth_gbs", rounded(device.bandwidth_gbs(), 10)},
                      {"l2_kib", device.l2.size_kib},
                      {"infinity_cache_mib", device.infinity_cache.size_kib / 1024},
                      {"ecc", device.memory.ecc_capable},
                      {"pcie_gen", device.link.pcie_gen},
                      {"pcie_lanes", device.link.pcie_lanes},
                      {"opencl_version", device.opencl_version},
                      {"notes", device.notes}};
  if (!sheet) return record;
  json::object keys;
  json::array estimates;
  for (const arch::Key& key : arch::keys()) {
    if (!key.applies_to(device.core)) continue;
    std::visit([&](const auto& value) { keys[key.name] = value; }, key.value(device));
    if (device.is_estimate(key.name)) estimates.emplace_back(key.name);
  }
  // Fixed on some families, but a sheet and a map need them on all.
  keys["simd.per_cu"] = device.simd.per_cu;
  keys["lds.holds_local"] = device.lds.holds_local;
  const program::Target target = arch::target_of(device);
  record["link_gbs"] = rounded(device.link_gbs(), 100);
  record["simulated_opencl_version"] = target.opencl_version / 100.0;
  record["extensions"] = list(target.extensions);
  record["settings"] = list(device.settings);
  record["held_fixed"] = list(device.held_fixed);
  record["keys"] = std::move(keys);
  record["estimates"] = std::move(estimates);
  return record;
}

json::object source_record(const program::SourceUnit& unit) {
  return {{"name", unit.name}, {"options", unit.options}, {"text", unit.text}};
}

json::object occupancy_record(const arch::Occupancy& occupancy) {
  json::object bounds;
  for (const auto& bound : occupancy.bounds) bounds[name_of(bound.limiter)] = bound.waves_per_cu;
  json::object record{{"waves_per_cu", occupancy.waves_per_cu},
                      {"limited_by", name_of(occupancy.limited_by)},
                      {"max_waves_per_cu", occupancy.max_waves_per_cu},
                      {"waves_per_group", occupancy.waves_per_group},
                      {"resident_groups", occupancy.resident_groups},
                      {"bounds", std::move(bounds)},
                      {"advice", occupancy.advice}};
  if (const auto& next = occupancy.next; next.waves_per_cu > 0) {
    record["next_step"] = {{"waves_per_cu", next.waves_per_cu},
                           {"shed_vector_registers", next.vector_registers},
                           {"shed_scalar_registers", next.scalar_registers},
                           {"shed_lds_bytes", next.lds_bytes}};
  }
  return record;
}

json::object kernel_record(const arch::Device& device, const program::Kernel& kernel,
                           const arch::GroupNeeds& needs, bool code) {
  const program::Resources& used = kernel.resources;
  const std::vector<const MachineInstruction*> listing = listing_of(kernel);
  json::object record{{"kernel", kernel.name},
                      {"device", device.product},
                      {"line", kernel.line},
                      {"resources",
                       {{"vector_registers", used.vector_registers},
                        {"scalar_registers", used.scalar_registers},
                        {"lds_bytes", used.lds_bytes},
                        {"scratch_bytes", used.scratch_bytes},
                        {"spilled_vector_registers", used.spilled_vector_registers},
                        {"spilled_scalar_registers", used.spilled_scalar_registers}}},
                      {"work_items_per_group", needs.group_size},
                      {"group_lds_bytes", needs.lds_bytes},
                      {"occupancy", occupancy_record(arch::occupancy_of(device, needs))},
                      {"instructions", listing.size()},
                      {"variables", list(kernel.variables, variable_record)}};
  if (device.core == arch::Core::terascale) record["packing"] = packing_of(device.vliw, listing);
  if (!code) return record;
  using Needs = arch::GroupNeeds;
  const program::Target target = arch::target_of(device);
  record["occupancy_curves"] = {
      {"vector_registers",
       curve(device, needs, &Needs::vector_registers, 1, target.max_vector_registers)},
      {"lds_bytes", curve(device, needs, &Needs::lds_bytes, 256, target.max_local_bytes)},
      {"group_size",
       curve(device, needs, &Needs::group_size, device.wave_size, target.max_required_group_size)}};
  record["code"] = list(listing, instruction_record);
  return record;
}

void add_timing(json::object& launch, const sim::LaunchTiming& timing) {
  launch["cycles"] = timing.cycles;
  launch["time_ns"] = rounded(timing.time_ns, 1e3);
  launch["wave_instructions"] = timing.wave_instructions;
  launch["simulated_fraction"] = rounded(timing.simulated_fraction, 1e9);
  launch["reused"] = timing.reused;
  launch["bound_by"] = timing.bound_by;
  launch["bound_reason"] = timing.bound_reason;
  launch["occupancy"] = occupancy_record(timing.occupancy);
  launch["mean_waves_per_cu"] = rounded(timing.mean_waves_per_cu, 100);
  launch["flops"] = std::round(timing.flops);
  launch["counters"] = counts(timing.counters, true);
  launch["causes"] = counts(timing.causes);
  json::object& units = launch["units"].emplace_object();
  for (const sim::UnitUse& use : timing.units) units[use.unit] = rounded(use.share);
  json::object& levels = launch["levels"].emplace_object();
  for (const sim::LevelUse& use : timing.levels) {
    levels[name_of(use.level)] = {{"bytes", use.bytes}, {"hits", use.hits}, {"misses", use.misses}};
  }
  launch["lines"] = list(timing.lines, [](const sim::LineCycles& line) {
    return json::object{{"line", line.line},
                        {"cycles", line.cycles},
                        {"causes", counts(line.causes)},
                        {"wave_instructions", line.wave_instructions},
                        {"active_lanes", rounded(line.active_lanes)}};
  });
  launch["traffic"] = list(timing.objects, [](const sim::ObjectTraffic& object) {
    json::object record{{"name", object.name},
                        {"reads", object.reads},
                        {"writes", object.writes},
                        {"atomics", object.atomics},
                        {"read_bytes", object.read_bytes},
                        {"written_bytes", object.written_bytes},
                        {"served", counts(object.served)}};
    if (object.object != program::kNone) record["object"] = object.object;
    return record;
  });
  launch["findings"] = list(timing.findings, [](const sim::Finding& finding) {
    return json::object{{"kind", finding.kind},         {"line", finding.line},
                        {"variable", finding.variable}, {"cycles", finding.cycles},
                        {"message", finding.message},   {"cure", finding.cure}};
  });
  if (!timing.instructions.empty()) launch["details"] = details_record(timing);
}

json::object error_record(const sim::KernelError& error) {
  return {{"kind", name_of(error.kind)}, {"kernel", error.kernel},
          {"line", error.line},          {"message", error.message},
          {"variable", error.variable},  {"work_item", list(error.work_item)},
          {"count", error.count}};
}

}  // namespace clscope::report
