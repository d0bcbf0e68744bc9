// Findings about arithmetic: lanes that branches leave idle, and slots that VLIW bundles leave
// empty.
#include <fmt/core.h>

#include <map>

#include "sim/analysis/findings.h"

namespace clscope::sim::analysis {
namespace {

// The vector ALU instructions of one line, over the whole launch.
struct Arithmetic {
  double cycles = 0;
  double idle_cycles = 0;  // The part that falls to lanes that branches switched off.
  double bundles = 0;      // A bundle counts for each line by that line's share of its slots.
  double slots = 0;
  double t_slots = 0;  // Those whose operation needs the T-unit.
  CostliestSite costliest;
};

std::map<program::SiteId, Arithmetic> gather_arithmetic(const Profile& profile) {
  std::map<program::SiteId, Arithmetic> lines;
  const BlockCount& entry = profile.totals.blocks[0];
  for (std::size_t i = 0; i < profile.instructions.size(); ++i) {
    const TimedInstruction& each = profile.code.instructions[i];
    const program::MachineInstruction& machine = *each.machine;
    const BlockCount& visits = profile.visits_of(each);
    if (each.unit != arch::isa::Unit::vector_alu || visits.waves == 0) continue;
    const CauseShares& causes = profile.instructions[i];
    const double cycles = causes[Cause::alu] + causes[Cause::dependency];
    // Lanes that are idle from the start, in a small group, are not the branches' doing.
    const double active =
        std::min(1.0, 1.0 * visits.lanes / visits.waves * entry.waves / entry.lanes);
    const auto charge = [&](program::SiteId site, double share) -> Arithmetic& {
      Arithmetic& line = lines[profile.sites()[site].first_alike];
      line.costliest.add(site, share * cycles);
      line.cycles += share * cycles;
      line.idle_cycles += share * cycles * (1 - active);
      line.bundles += share * visits.waves;
      return line;
    };
    if (machine.slots.empty()) charge(machine.site, 1);
    for (const program::VliwSlot& slot : machine.slots) {
      Arithmetic& line = charge(slot.site, 1.0 / machine.slots.size());
      line.slots += visits.waves;
      line.t_slots += slot.needs_t_unit ? visits.waves : 0;
    }
  }
  lines.erase(program::SiteId::none);
  return lines;
}

void check_divergence(const Profile& profile, const Arithmetic& line, FindingList& findings) {
  if (line.idle_cycles < 0.2 * line.cycles) return;
  findings.add({line.costliest.site()}, "divergence", line.idle_cycles,
               fmt::format("This line runs with {:.0f}% of its lanes: the others took another "
                           "branch, or left the loop.",
                           100 * (1 - line.idle_cycles / line.cycles)),
               fmt::format("Make the condition the same for each {} neighbouring work-items, or "
                           "sort the work so that they do alike.",
                           profile.device.wave_size));
}

// Empty slots cost time only as far as the ALUs are what the launch waits for.
void check_packing(const Profile& profile, const Arithmetic& line, FindingList& findings) {
  if (line.slots == 0) return;
  const unsigned t_units = profile.device.vliw.transcendental_slots;
  const double width = profile.device.vliw.vector_slots + t_units;
  const double alu_busy = profile.utilisation.of(Component::vector_alu);
  const double filled = line.slots / line.bundles;
  const double wasted = line.cycles * (1 - filled / width) * alu_busy;
  constexpr const char* kSpareTheTUnit =
      "Use mul24 and mad24 where the operands have at most 24 bits, and compute each "
      "transcendental once.";
  if (t_units > 0 && line.t_slots / t_units > line.bundles / 2) {
    findings.add({line.costliest.site()}, "t-unit-pressure", wasted,
                 fmt::format("Only slot t does 32-bit multiplies, conversions and "
                             "transcendentals, so this line's bundles fill {:.1f} of {} slots.",
                             filled, width),
                 kSpareTheTUnit);
  } else if (t_units == 0 && line.t_slots > line.slots / 2) {
    findings.add({line.costliest.site()}, "t-unit-pressure",
                 line.cycles * 0.75 * line.t_slots / line.slots * alu_busy,
                 "Each 32-bit multiply or transcendental of this line takes three or four slots.",
                 kSpareTheTUnit);
  } else if (filled < 0.6 * width) {
    findings.add(
        {line.costliest.site()}, "low-packing", wasted,
        fmt::format("This line's operations depend on each other, so its bundles fill {:.1f} "
                    "of {} slots.",
                    filled, width),
        "Give each work-item independent work: use vector types such as float4, or unroll.");
  }
}

}  // namespace

void find_alu_problems(const Profile& profile, FindingList& findings) {
  for (const auto& [site, line] : gather_arithmetic(profile)) {
    check_divergence(profile, line, findings);
    check_packing(profile, line, findings);
  }
}

}  // namespace clscope::sim::analysis
