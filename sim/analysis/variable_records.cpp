#include "sim/analysis/variable_records.h"

#include <algorithm>
#include <map>
#include <set>

namespace clscope::sim::analysis {
namespace {

using Listing = std::vector<const program::MachineInstruction*>;

results::HomeRange range_record(const program::HomeRange& range, const program::SiteTable& sites) {
  results::HomeRange record{range.from, range.to, std::string(name_of(range.home)), range.place,
                            range.part};
  if (!range.relative.empty()) record.rewritten_as = range.relative;
  record.call = results::stack_record(sites.position_of(range.call).stack);
  return record;
}

results::Variable variable_record(const program::Variable& variable,
                                  const program::SiteTable& sites) {
  results::Variable record{.name = variable.name,
                           .line = variable.line,
                           .type = variable.type,
                           .detail = variable.detail,
                           .why = variable.why,
                           .function = variable.function};
  for (const program::Home home : variable.homes) record.homes.emplace_back(name_of(home));
  if (variable.points_to) record.points_to = name_of(*variable.points_to);
  if (variable.is_argument) record.is_argument = true;
  if (!variable.file.empty()) record.file = variable.file;
  if (variable.object != program::kNone) record.object = variable.object;
  record.ranges.emplace();
  for (const program::HomeRange& range : variable.ranges)
    record.ranges->push_back(range_record(range, sites));
  return record;
}

std::vector<results::SpillTraffic> by_line(const std::vector<std::uint32_t>& positions,
                                           const Listing& listing,
                                           const program::SiteTable& sites) {
  std::map<std::pair<std::uint32_t, program::SiteId>, std::vector<std::uint32_t>> lines;
  for (const std::uint32_t position : positions) {
    const program::Site& site = sites[listing.at(position)->site];
    lines[{site.line, site.first_alike}].push_back(position);
  }
  std::vector<results::SpillTraffic> traffic;
  traffic.reserve(lines.size());
  for (const auto& [key, at] : lines)
    traffic.push_back(
        at_site(results::SpillTraffic{.count = at.size(), .positions = at}, sites, key.second));
  return traffic;
}

// A register that several variables share counts for the first. On TeraScale, these are channels.
results::RegisterPeak peak_of(const program::Kernel& kernel, const Listing& listing, bool is_vliw) {
  results::RegisterPeak peak;
  for (const program::MachineInstruction* each : listing) {
    if (each == nullptr || each->live_vector_registers <= peak.vector_registers) continue;
    peak = at_site(results::RegisterPeak{.position = each->position,
                                         .vector_registers = each->live_vector_registers},
                   kernel.code.sites, each->site);
  }
  // GCN's counts are of what is live after an instruction.
  const std::uint32_t position = peak.position + (is_vliw ? 0 : 1);
  std::set<std::uint32_t> counted;
  for (std::uint64_t index = 0; index < kernel.variables.size(); ++index) {
    const std::size_t before = counted.size();
    std::uint64_t words = 0;
    for (const program::HomeRange& range : kernel.variables[index].ranges) {
      if (position < range.from || position > range.to) continue;
      if (range.home == program::Home::indexed_registers && range.object != program::kNone)
        words += (kernel.objects[range.object].size + 3) / 4;
      for (const program::Piece& piece : range.pieces) {
        if (piece.location.storage == program::Storage::vector)
          counted.insert(piece.location.index);
      }
    }
    words += counted.size() - before;
    if (words > 0) peak.variables.push_back({index, kernel.variables[index].name, words});
  }
  std::ranges::sort(peak.variables, {}, [](const results::LiveVariable& each) {
    return std::pair(~each.words, each.variable_index);
  });
  return peak;
}

}  // namespace

void add_variable_records(const program::Kernel& kernel, bool is_vliw, results::Kernel& record) {
  const program::SiteTable& sites = kernel.code.sites;
  const Listing listing = program::by_position(kernel.machine);
  for (const program::Variable& variable : kernel.variables)
    record.variables.push_back(variable_record(variable, sites));
  if (!kernel.spills.empty()) record.spills.emplace();
  for (const program::SpillSlot& slot : kernel.spills) {
    record.spills->push_back({slot.place, slot.holds, slot.holds_variable, slot.is_scalar_spill,
                              by_line(slot.stores, listing, sites),
                              by_line(slot.reloads, listing, sites)});
  }
  record.peak = peak_of(kernel, listing, is_vliw);
}

}  // namespace clscope::sim::analysis
