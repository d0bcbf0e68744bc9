#include "sim/analysis/lines.h"

#include <map>
#include <numeric>
#include <set>

#include "sim/analysis/rounder.h"
#include "support/ranking.h"

namespace clscope::sim::analysis {
namespace {

struct Line {
  CauseShares causes;
  std::uint64_t instructions = 0;
  double active_lanes = 0;
  double all_lanes = 0;
};
using program::SiteId;
using Lines = std::map<SiteId, Line>;

// The slots of a TeraScale bundle can come from different lines, and share its cycles equally.
void charge_instructions(const Profile& profile, Lines& lines) {
  for (std::size_t i = 0; i < profile.instructions.size(); ++i) {
    const TimedInstruction& each = profile.code.instructions[i];
    const BlockCount& visits = profile.visits_of(each);
    if (visits.waves == 0) continue;
    const auto charge = [&](SiteId site, double share) {
      Line& line = lines[site];
      for (std::size_t cause = 0; cause < kCauses.size(); ++cause)
        line.causes.values[cause] += share * profile.instructions[i].values[cause];
      line.active_lanes += share * visits.lanes;
      line.all_lanes += share * visits.waves * profile.device.wave_size;
    };
    const program::MachineInstruction& machine = *each.machine;
    lines[machine.site].instructions += visits.waves;
    if (machine.slots.empty()) charge(machine.site, 1);
    for (const program::VliwSlot& slot : machine.slots)
      charge(slot.site, 1.0 / machine.slots.size());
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
        lines[slots[i].site].causes[cause] -= per_slot;
        lines[op.site].causes[cause] += per_slot;
      }
    }
  }
}

// A block of wave code may have no machine code, and yet take time to leave.
void move_exits_to_their_lines(const Profile& profile, Lines& lines) {
  for (const TimedOp& op : profile.code.ops) {
    if (op.instruction != program::kNone || op.site == SiteId::none) continue;
    for (const bool contended : {false, true}) {
      const double cycles = profile.cycles_of(op, contended);
      if (cycles == 0) continue;
      lines[SiteId::none].causes[cause_of(op, contended)] -= cycles;
      lines[op.site].causes[cause_of(op, contended)] += cycles;
    }
  }
}

std::vector<SiteId> by_rising_line(const Lines& lines, const program::SiteTable& sites) {
  std::vector<SiteId> order;
  order.reserve(lines.size());
  for (const auto& [site, line] : lines) order.push_back(site);
  std::ranges::sort(order, {}, [&](SiteId id) {
    const program::Site& site = sites[id];
    return std::tuple(site.line, std::string_view(site.frame.file), site.frame.line, id);
  });
  return order;
}

// `order` has the site of each of the result's lines.
void add_functions(const std::vector<SiteId>& order, const program::SiteTable& sites,
                   LaunchTiming& result) {
  using Key = std::tuple<std::string_view, std::uint32_t, std::string_view>;
  std::map<Key, results::FunctionCycles> functions;
  for (std::size_t index = 0; index < order.size(); ++index) {
    // Two instances of one template can stand in one stack.
    std::set<Key> charged;
    for (SiteId id = order[index]; id != SiteId::none; id = sites[id].caller) {
      const program::Frame& frame = sites[id].frame;
      const Key key(frame.file, frame.function_line, frame.function);
      if (!charged.insert(key).second) continue;
      results::FunctionCycles& function = functions[key];
      if (function.function.empty()) function = {frame.function, frame.file, frame.function_line};
      function.cycles += result.lines[index].cycles;
      if (id == order[index]) function.own_cycles += result.lines[index].cycles;
    }
  }
  if (functions.size() < 2) return;
  std::vector<results::FunctionCycles> list;
  list.reserve(functions.size());
  for (auto& [key, function] : functions) list.push_back(std::move(function));
  result.functions = support::largest_first(std::move(list), &results::FunctionCycles::cycles);
}

}  // namespace

void add_lines(const Profile& profile, LaunchTiming& result) {
  Lines lines = {{SiteId::none, {profile.of_no_instruction}}};
  charge_instructions(profile, lines);
  move_lds_waits_to_their_slots(profile, lines);
  move_exits_to_their_lines(profile, lines);
  const std::vector<SiteId> order = by_rising_line(lines, profile.sites());
  Rounder rounder(result.cycles);
  std::vector<CauseCycles> whole_cycles;  // For each of `order`.
  for (const SiteId site : order) {
    CauseCycles& causes = whole_cycles.emplace_back();
    for (std::size_t cause = 0; cause < kCauses.size(); ++cause)
      causes.values[cause] = rounder.take(lines[site].causes.values[cause]);
  }
  whole_cycles.front()[Cause::launch] += rounder.left();

  CauseCycles total;
  for (const SiteId site : order) {
    const Line& line = lines[site];
    const CauseCycles& causes = whole_cycles[result.lines.size()];
    std::ranges::transform(total.values, causes.values, total.values.begin(), std::plus());
    results::LineCycles record{
        .cycles = std::reduce(causes.values.begin(), causes.values.end()),
        .causes = causes.named(),
        .wave_instructions = line.instructions,
        .active_lanes = line.all_lanes > 0 ? line.active_lanes / line.all_lanes : 0};
    result.lines.push_back(at_site(std::move(record), profile.sites(), site));
  }
  result.causes = total.named();
  add_functions(order, profile.sites(), result);
}

}  // namespace clscope::sim::analysis
