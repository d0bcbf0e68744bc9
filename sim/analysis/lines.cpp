#include "sim/analysis/lines.h"

#include <map>
#include <numeric>

#include "sim/analysis/rounder.h"

namespace clscope::sim::analysis {
namespace {

struct Line {
  CauseShares causes;
  std::uint64_t instructions = 0;
  double active_lanes = 0;
  double all_lanes = 0;
};
using Lines = std::map<std::uint32_t, Line>;

// The slots of a TeraScale bundle can come from different lines, and share its cycles equally.
void charge_instructions(const Profile& profile, Lines& lines) {
  for (std::size_t i = 0; i < profile.instructions.size(); ++i) {
    const TimedInstruction& each = profile.code.instructions[i];
    const BlockCount& visits = profile.visits_of(each);
    if (visits.waves == 0) continue;
    const auto charge = [&](std::uint32_t number, double share) {
      Line& line = lines[number];
      for (std::size_t cause = 0; cause < kCauses.size(); ++cause)
        line.causes.values[cause] += share * profile.instructions[i].values[cause];
      line.active_lanes += share * visits.lanes;
      line.all_lanes += share * visits.waves * profile.device.wave_size;
    };
    const program::MachineInstruction& machine = *each.machine;
    lines[machine.line].instructions += visits.waves;
    if (machine.slots.empty()) charge(machine.line, 1);
    for (const program::VliwSlot& slot : machine.slots)
      charge(slot.line, 1.0 / machine.slots.size());
  }
}

// A bundle's waits for the LDS belong to the slots that access it, and not to all of them.
void move_lds_waits_to_their_slots(const Profile& profile, Lines& lines) {
  for (const TimedOp& op : profile.code.ops) {
    if (op.kind != TimedOp::Kind::lds) continue;
    const auto& slots = profile.code.instructions[op.instruction].machine->slots;
    for (const bool contended : {false, true}) {
      const double per_slot =
          profile.cycles_of(op, contended) / std::max<std::size_t>(slots.size(), 1);
      const Cause cause = cause_of(op, contended);
      for (std::size_t i = 0; per_slot > 0 && i < slots.size(); ++i) {
        lines[slots[i].line].causes[cause] -= per_slot;
        lines[op.line].causes[cause] += per_slot;
      }
    }
  }
}

}  // namespace

void add_lines(const Profile& profile, LaunchTiming& result) {
  Lines lines = {{0, {profile.of_no_instruction}}};
  charge_instructions(profile, lines);
  move_lds_waits_to_their_slots(profile, lines);
  Rounder rounder(result.cycles);
  std::vector<CauseCycles> whole_cycles;  // For each of `lines`.
  for (const auto& [number, line] : lines) {
    CauseCycles& causes = whole_cycles.emplace_back();
    for (std::size_t cause = 0; cause < kCauses.size(); ++cause)
      causes.values[cause] = rounder.take(line.causes.values[cause]);
  }
  whole_cycles.front()[Cause::launch] += rounder.left();

  CauseCycles total;
  for (const auto& [number, line] : lines) {
    const CauseCycles& causes = whole_cycles[result.lines.size()];
    std::ranges::transform(total.values, causes.values, total.values.begin(), std::plus());
    result.lines.push_back(
        {.line = number,
         .cycles = std::reduce(causes.values.begin(), causes.values.end()),
         .causes = causes.named(),
         .wave_instructions = line.instructions,
         .active_lanes = line.all_lanes > 0 ? line.active_lanes / line.all_lanes : 0});
  }
  result.causes = total.named();
}

}  // namespace clscope::sim::analysis
