#include "sim/analysis/kernel_record.h"

#include <map>
#include <set>

#include "arch/isa/opcodes.h"
#include "sim/analysis/rounding.h"
#include "sim/analysis/variable_records.h"

namespace clscope::sim::analysis {
namespace {

using program::MachineInstruction;

// The instructions by position. One that several blocks of wave code share stands once.
using Listing = std::map<std::uint32_t, const MachineInstruction*>;

Listing listing_of(const program::Kernel& kernel) {
  Listing listing;
  for (const program::MachineBlock& block : kernel.machine.blocks) {
    for (const MachineInstruction& each : block.instructions) listing[each.position] = &each;
  }
  return listing;
}

results::Instruction instruction_record(const MachineInstruction& instruction,
                                        const program::SiteTable& sites) {
  constexpr std::array kClauses = {"", "ALU", "fetch", "control"};
  results::Instruction record{.position = instruction.position,
                              .text = instruction.text,
                              .live_vector = instruction.live_vector_registers,
                              .live_scalar = instruction.live_scalar_registers};
  if (!instruction.label.empty()) record.label = instruction.label;
  if (instruction.opens_clause != program::Clause::none) {
    record.clause = kClauses.at(static_cast<std::size_t>(instruction.opens_clause));
  }
  if (!instruction.names.empty()) record.names = instruction.names;
  if (instruction.spill != program::SpillRole::none)
    record.spill = instruction.spill == program::SpillRole::store ? "store" : "reload";
  if (!instruction.slots.empty()) record.slots.emplace();
  for (const program::VliwSlot& slot : instruction.slots) {
    record.slots->push_back(
        at_site(results::Slot{.slot = slot.slot, .text = slot.text}, sites, slot.site));
    if (!slot.names.empty()) record.slots->back().names = slot.names;
  }
  return at_site(std::move(record), sites, instruction.site);
}

// A bundle is shared among its lines in proportion to the slots that each fills.
std::vector<results::LinePacking> packing_of(const program::VliwRules& rules,
                                             const Listing& listing,
                                             const program::SiteTable& sites) {
  constexpr unsigned kFirstTSlot = 4;
  std::map<std::pair<std::uint32_t, program::SiteId>, results::LinePacking> by_line;
  for (const auto& [position, bundle] : listing) {
    for (const program::VliwSlot& slot : bundle->slots) {
      results::LinePacking& packing =
          by_line[{sites[slot.site].line, sites[slot.site].first_alike}];
      packing.bundles += 1.0 / bundle->slots.size();
      ++packing.operations;
      packing.in_slot_t += slot.slot >= kFirstTSlot;
      packing.need_t_unit += slot.needs_t_unit;
    }
  }
  const unsigned width = rules.vector_slots + rules.transcendental_slots;
  std::vector<results::LinePacking> lines;
  for (auto& [key, packing] : by_line) {
    packing.density = rounded(packing.operations / (packing.bundles * width), 4);
    packing.bundles = rounded(packing.bundles, 4);
    lines.push_back(at_site(packing, sites, key.second));
  }
  return lines;
}

std::vector<results::Remark> remark_records(const program::Kernel& kernel) {
  std::vector<results::Remark> records;
  for (const program::Remark& remark : kernel.remarks) {
    const bool is_unroll = remark.kind == program::RemarkKind::unroll_refused;
    records.push_back(at_site(
        results::Remark{.kind = is_unroll ? "unroll-refused" : "other", .message = remark.text},
        kernel.code.sites, remark.site));
  }
  return records;
}

// The points at which occupancy changes as one need grows, and the last point.
template <class Amount>
std::vector<results::OccupancyPoint> curve(const arch::Device& device, arch::GroupNeeds needs,
                                           Amount arch::GroupNeeds::* need, std::uint32_t step,
                                           std::uint32_t most) {
  std::vector<results::OccupancyPoint> points;
  for (std::uint32_t amount = step; amount <= most; amount += step) {
    needs.*need = amount;
    const double waves = arch::occupancy_of(device, needs).waves_per_cu;
    if (points.empty() || waves != points.back().waves_per_cu || amount + step > most) {
      points.push_back({amount, waves});
    }
  }
  return points;
}

results::OccupancyCurves curves_of(const arch::Device& device, const arch::GroupNeeds& needs) {
  using Needs = arch::GroupNeeds;
  const program::Target target = arch::target_of(device);
  return {
      curve(device, needs, &Needs::vector_registers, 1, target.max_vector_registers),
      curve(device, needs, &Needs::lds_bytes, 256, target.max_local_bytes),
      curve(device, needs, &Needs::group_size, device.wave_size, target.max_required_group_size)};
}

}  // namespace

results::Kernel kernel_record(const arch::Device& device, const program::Kernel& kernel,
                              const arch::GroupNeeds& needs, bool with_code) {
  const program::Resources& used = kernel.resources;
  const Listing listing = listing_of(kernel);
  results::Kernel record{.kernel = kernel.name,
                         .device = device.product,
                         .resources = {.vector_registers = used.vector_registers,
                                       .scalar_registers = used.scalar_registers,
                                       .lds_bytes = used.lds_bytes,
                                       .scratch_bytes = used.scratch_bytes,
                                       .spilled_vector_registers = used.spilled_vector_registers,
                                       .spilled_scalar_registers = used.spilled_scalar_registers},
                         .work_items_per_group = needs.group_size,
                         .group_lds_bytes = needs.lds_bytes,
                         .occupancy = occupancy_record(arch::occupancy_of(device, needs)),
                         .instructions = listing.size()};
  record = at_site(std::move(record), kernel.code.sites, kernel.site);
  add_variable_records(kernel, device.rules().instruction_set.is_vliw, record);
  if (results::Strings unknown = arch::isa::unknown_opcodes(kernel.machine); !unknown.empty()) {
    record.unknown_opcodes = std::move(unknown);
  }
  if (!kernel.remarks.empty()) record.remarks = remark_records(kernel);
  if (device.rules().instruction_set.is_vliw)
    record.packing = packing_of(device.vliw, listing, kernel.code.sites);
  if (!with_code) return record;
  record.occupancy_curves = curves_of(device, needs);
  record.code.emplace();
  for (const auto& [position, instruction] : listing) {
    record.code->push_back(instruction_record(*instruction, kernel.code.sites));
  }
  return record;
}

results::Occupancy occupancy_record(const arch::Occupancy& occupancy) {
  results::Occupancy record{.waves_per_cu = occupancy.waves_per_cu,
                            .limited_by = std::string(name_of(occupancy.limited_by)),
                            .max_waves_per_cu = occupancy.max_waves_per_cu,
                            .waves_per_group = occupancy.waves_per_group,
                            .resident_groups = occupancy.resident_groups,
                            .advice = occupancy.advice};
  for (const auto& bound : occupancy.bounds) {
    record.bounds.emplace_back(name_of(bound.limiter), bound.waves_per_cu);
  }
  if (const auto& next = occupancy.next; next.waves_per_cu > 0) {
    record.next_step = {.waves_per_cu = next.waves_per_cu,
                        .shed_vector_registers = next.vector_registers,
                        .shed_scalar_registers = next.scalar_registers,
                        .shed_lds_bytes = next.lds_bytes};
  }
  return record;
}

results::Source source_record(const program::SourceUnit& unit) {
  return {.name = unit.name, .options = unit.options, .text = unit.text};
}

void add_quoted_headers(const program::Program& program, results::Source& record) {
  std::set<std::string_view> wanted;
  for (const program::Kernel& kernel : program.kernels) {
    for (const program::Site& site : kernel.code.sites.sites) wanted.insert(site.frame.header);
  }
  for (const program::SourceFile& header : program.headers) {
    if (!wanted.contains(header.name)) continue;
    if (!record.headers) record.headers.emplace();
    if (std::ranges::count(*record.headers, header.name, &results::Header::name) == 0)
      record.headers->push_back({header.name, header.text});
  }
}

}  // namespace clscope::sim::analysis
