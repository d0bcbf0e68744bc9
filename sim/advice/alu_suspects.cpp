// The remedies for ALUs that do less than they could: with idle lanes, with empty slots, or stalled
// for the result of the instruction before.
#include <fmt/core.h>

#include <set>

#include "sim/advice/dependences.h"
#include "sim/advice/suspects.h"

namespace clscope::sim::advice {
namespace {

namespace isa = arch::isa;
using timing::TimedInstruction;

// For each instruction to shorten, its index and the share of its time that is left.
using Shares = std::vector<std::pair<std::size_t, double>>;

Remedy scaling(Shares shares) {
  return [shares = std::move(shares)](Setup& setup) {
    for (const auto& [instruction, share] : shares) setup.scale(instruction, share);
  };
}

// The indices of the vector ALU's instructions from the entries' lines, by block.
std::map<program::BlockId, std::vector<std::size_t>> instructions_of(
    const analysis::Profile& profile, const Inquiry::Entries& entries) {
  std::set<program::SiteId> lines;
  for (const Inquiry::Entry& entry : entries)
    lines.insert(profile.sites()[entry.culprit.site].first_alike);
  const auto is_from_lines = [&](const auto& code) {
    return lines.contains(profile.sites()[code.site].first_alike);
  };
  std::map<program::BlockId, std::vector<std::size_t>> blocks;
  for (std::size_t i = 0; i < profile.code.instructions.size(); ++i) {
    const TimedInstruction& each = profile.code.instructions[i];
    if (each.unit == isa::Unit::vector_alu && profile.visits_of(each).waves != 0 &&
        (is_from_lines(*each.machine) || std::ranges::any_of(each.machine->slots, is_from_lines)))
      blocks[profile.code.ops[each.op].block].push_back(i);
  }
  return blocks;
}

// With the lanes sorted, fewer waves come to each block, and they are full.
void suspect_divergence(Inquiry& inquiry) {
  const analysis::Profile& profile = inquiry.profile;
  const Inquiry::Entries entries = inquiry.found("divergence");
  const BlockCount& entry = profile.totals.blocks[0];
  Shares shares;
  for (const auto& [block, instructions] : instructions_of(profile, entries)) {
    const BlockCount& visits = profile.totals.blocks[block];
    for (const std::size_t i : instructions)
      shares.emplace_back(i, 1.0 * visits.lanes / visits.waves * entry.waves / entry.lanes);
  }
  inquiry.add(entries, scaling(std::move(shares)));
}

// A block needs enough bundles for its slots, and for what only the T-unit can do. With independent
// work that is all. With 24-bit products instead, its chains of operations stay as long as they
// are.
void suspect_packing(Inquiry& inquiry, std::string_view kind, bool uses_mul24) {
  const analysis::Profile& profile = inquiry.profile;
  const arch::Device& device = profile.device;
  const Inquiry::Entries entries = inquiry.found(kind);
  const unsigned t_units = device.vliw.transcendental_slots;
  Shares shares;
  for (const auto& [block, instructions] : instructions_of(profile, entries)) {
    double slots = 0;
    double t_slots = 0;
    for (const std::size_t i : instructions) {
      for (const program::VliwSlot& slot : profile.code.instructions[i].machine->slots) {
        const bool is_cured =
            uses_mul24 && isa::opcode_of(slot.opcode).rate == isa::Rate::multiply32;
        // Without a T-unit, such a product stands in every slot of its bundle.
        slots += is_cured && t_units == 0 ? 1.0 / device.vliw.vector_slots : 1;
        t_slots += slot.needs_t_unit && !is_cured ? 1 : 0;
      }
    }
    double bundles =
        std::max(slots / device.vliw.vector_slots, t_units != 0 ? t_slots / t_units : 0);
    if (uses_mul24)
      bundles =
          std::max<double>(bundles, longest_chain(profile.launch.kernel().code.blocks[block]));
    for (const std::size_t i : instructions) shares.emplace_back(i, bundles / instructions.size());
  }
  inquiry.add(entries, scaling(std::move(shares)));
}

// With other work between them, instructions do not stall, and RDNA 3 can issue them in pairs.
void suspect_chains(Inquiry& inquiry) {
  const analysis::Profile& profile = inquiry.profile;
  const bool issues_pairs = profile.device.fp32_issue == 2 && profile.device.wave_size == 32;
  const double idle = std::max(0.0, 1 - profile.busiest_share());
  std::map<program::SiteId, std::pair<double, analysis::CostliestSite>> lines;
  std::vector<std::pair<std::size_t, bool>> stalled;  // With whether it could have a partner.
  for (std::size_t i = 0; i < profile.instructions.size(); ++i) {
    const TimedInstruction& each = profile.code.instructions[i];
    if (each.unit != isa::Unit::vector_alu || each.stall == 0) continue;
    const bool pairs = issues_pairs && isa::opcode_of(each.machine->opcode).has(isa::kPairsHalves);
    const analysis::CauseShares& causes = profile.instructions[i];
    const double cycles = pairs ? (causes[Cause::dependency] + causes[Cause::alu]) / 2
                                : causes[Cause::dependency] * idle;
    auto& [sum, costliest] = lines[profile.sites()[each.machine->site].first_alike];
    sum += cycles;
    costliest.add(each.machine->site, cycles);
    stalled.emplace_back(i, pairs);
  }
  analysis::FindingList list = inquiry.new_list();
  for (const auto& [site, line] : lines) {
    list.add({line.second.site()}, "dependent-chain", line.first,
             fmt::format("Each operation of this line needs the one before it, so {}.",
                         issues_pairs ? "it stalls, and none can be issued beside it"
                                      : "the wave stalls between them"),
             "Interleave independent chains: keep several sums, or give each work-item several "
             "elements.");
  }
  inquiry.add(std::move(list).entries(), [stalled](Setup& setup) {
    for (const auto& [i, pairs] : stalled) {
      TimedInstruction& each = setup.code.instructions[i];
      setup.code.ops[each.op].length -= std::exchange(each.stall, 0);
      if (pairs) setup.scale(i, 0.5);
    }
  });
}

}  // namespace

void suspect_arithmetic(Inquiry& inquiry) {
  suspect_divergence(inquiry);
  suspect_packing(inquiry, "low-packing", false);
  suspect_packing(inquiry, "t-unit-pressure", true);
  suspect_chains(inquiry);
}

}  // namespace clscope::sim::advice
