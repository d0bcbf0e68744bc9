#include "runtime/debug/control/breakpoints.h"

#include <algorithm>
#include <bit>
#include <filesystem>
#include <set>

#include "runtime/debug/expression/operators.h"

namespace clscope::runtime::debug {
namespace {

using program::StatementKind;

bool is_named(const program::Frame& frame, const std::string& file) {
  if (file.empty()) return frame.header.empty();
  return std::filesystem::path(frame.file).filename() == std::filesystem::path(file).filename();
}

std::vector<const Statement*> entries_of(const std::string& function, const SourceKernel& source) {
  if (function.empty() || function == source.kernel.name) return {&source.info.statements.front()};
  std::vector<const Statement*> found;
  std::set<ScopeId> calls;
  for (const Statement& statement : source.info.statements) {
    const std::string& name = source.frame_of(statement.site).function;
    // A template's name has its arguments.
    if (name.substr(0, name.find('<')) == function &&
        calls.insert(source.function_of(statement.scope)).second)
      found.push_back(&statement);
  }
  return found;
}

}  // namespace

bool may_apply(const Breakpoint& breakpoint, const Subject& subject) {
  if (breakpoint.is_watch || (breakpoint.launch != 0 && breakpoint.launch != subject.number))
    return false;
  const std::vector<program::Kernel>& kernels = subject.launch.program->program().kernels;
  return breakpoint.function == subject.kernel().name ||
         std::ranges::count(kernels, breakpoint.function, &program::Kernel::name) == 0;
}

std::vector<const Statement*> statements_for(const Breakpoint& breakpoint,
                                             const SourceKernel& source) {
  if (breakpoint.line == 0) return entries_of(breakpoint.function, source);
  std::map<std::uint32_t, std::vector<const Statement*>> by_line;
  for (const Statement& statement : source.info.statements) {
    // As in gdb, a plain breakpoint on a `for` is hit once. A condition is tried on each trip.
    const bool is_trip =
        statement.kind == StatementKind::next_trip || statement.kind == StatementKind::trip_in_line;
    if (is_trip ? breakpoint.condition.empty()
                : statement.kind != StatementKind::first || !source.is_step(statement))
      continue;
    const program::Frame& frame = source.frame_of(statement.site);
    std::optional<std::uint32_t> line;
    if (!breakpoint.file_text.empty()) line = source.line_in(breakpoint.file_text, frame);
    if (!line && is_named(frame, breakpoint.file)) line = frame.line;
    if (line && *line >= breakpoint.line &&
        *line - breakpoint.line <= frame.line - frame.function_line)
      by_line[*line].push_back(&statement);
  }
  return by_line.empty() ? std::vector<const Statement*>() : by_line.begin()->second;
}

LaunchBreakpoints::LaunchBreakpoints(DebuggedLaunch& launch,
                                     std::span<const Breakpoint> breakpoints)
    : launch_(launch), by_statement_(launch.source.info.statements.size()) {
  for (const Breakpoint& breakpoint : breakpoints) {
    if (may_apply(breakpoint, launch.subject)) arm(breakpoint);
  }
  for (const std::vector<Armed>& list : by_statement_) {
    for (const Armed& armed : list) all_.push_back(&armed);
  }
}

void LaunchBreakpoints::arm(const Breakpoint& breakpoint) {
  const std::vector<const Statement*> statements = statements_for(breakpoint, launch_.source);
  if (!statements.empty()) placed_.push_back(breakpoint.id);
  Armed common{breakpoint.id, breakpoint.line == 0};
  if (breakpoint.item) {
    common.seat = launch_.seat_of(*breakpoint.item);
    if (common.seat) common.group = common.seat->group;
  } else if (breakpoint.group) {
    common.group = launch_.number_of_group(*breakpoint.group);
  }
  if ((breakpoint.item || breakpoint.group) && !common.group) return;
  // A line may have several scopes, and the condition need make sense in only one.
  std::size_t faults = 0;
  for (const Statement* statement : statements) {
    Armed armed = common;
    const ScopeNames names(launch_, {statement->scope, statement->site});
    try {
      if (!breakpoint.condition.empty() &&
          !add_conditions(names.parse(breakpoint.condition), names, armed))
        continue;
    } catch (const DebugError& error) {
      if (++faults < statements.size()) continue;
      armed.conditions.clear();
      armed.fault = error.what();
    }
    by_statement_[launch_.source.index_of(*statement)].push_back(std::move(armed));
  }
}

bool LaunchBreakpoints::add_conditions(const Node& condition, const ScopeNames& names,
                                       Armed& armed) const {
  if (condition.kind == Node::Kind::binary && condition.text == "&&")
    return add_conditions(condition.operands[0], names, armed) &&
           add_conditions(condition.operands[1], names, armed);
  Term term = Operators(names.types()).truth(bind(condition, names));
  if (term.varies == Varies::by_launch) return term.value({}, 0) != 0;
  const auto place = std::ranges::upper_bound(armed.conditions, term.varies, {}, &Term::varies);
  armed.conditions.insert(place, std::move(term));
  return true;
}

bool LaunchBreakpoints::may_stop_in(const Armed& armed, std::uint64_t group) const {
  if (armed.group && armed.group != group) return false;
  if (armed.conditions.empty() || armed.conditions.front().varies == Varies::with_state)
    return true;
  const unsigned lanes = launch_.state.launch.program.wave_size;
  Lane lane{.group = launch_.state.id_of(group)};
  const auto may_hold = [&](const Term& term) {
    return term.varies == Varies::with_state || term.value(lane, 0) != 0;
  };
  const auto [x, y, z] = launch_.group_size_of(lane.group);
  try {
    for (unsigned place = 0; place < x * y * z; ++place) {
      lane.wave = place / lanes;
      lane.index = place % lanes;
      if (std::ranges::all_of(armed.conditions, may_hold)) return true;
    }
  } catch (const NoValue&) {
    return true;
  }
  return false;
}

LaunchBreakpoints::Candidate LaunchBreakpoints::next_group(std::uint64_t first) const {
  constexpr std::uint64_t kGroupsPerLook = 1024;
  std::uint64_t nearest = launch_.state.group_count;
  for (const Armed* armed : all_) {
    if (armed->group.value_or(first) >= first)
      nearest = std::min(nearest, armed->group.value_or(first));
  }
  const std::uint64_t end = std::min(nearest + kGroupsPerLook, launch_.state.group_count);
  for (std::uint64_t group = nearest; group < end; ++group) {
    if (std::ranges::any_of(all_, [&](const Armed* armed) { return may_stop_in(*armed, group); }))
      return {group};
  }
  return {end, end == launch_.state.group_count};
}

// A condition does not hold in a lane where it needs an uninitialised value.
std::optional<LaunchBreakpoints::Hit> LaunchBreakpoints::hit(const Statement& statement,
                                                             unsigned wave) const {
  const GroupReplay& group = launch_.group;
  for (const Armed& armed : by_statement_[launch_.source.index_of(statement)]) {
    if ((armed.group && armed.group != group.number()) || (armed.seat && armed.seat->wave != wave))
      continue;
    Hit hit{armed.id, group.active_lanes(wave), armed.fault, armed.is_at_entry};
    if (armed.seat) hit.lanes &= Mask{1} << armed.seat->lane;
    for (Mask left = armed.conditions.empty() ? 0 : hit.lanes; left != 0; left &= left - 1) {
      const Lane lane = group.lane(wave, std::countr_zero(left));
      const Mask own = left & (0 - left);
      try {
        if (std::ranges::all_of(armed.conditions,
                                [&](const Term& term) { return term.value(lane, 0) != 0; }))
          continue;
      } catch (const BadAddress& error) {
        return Hit{armed.id, own, error.what()};
      } catch (const NoValue&) {
        hit.lanes &= ~own;
      }
      hit.lanes &= ~own;
    }
    if (hit.lanes != 0) return hit;
  }
  return std::nullopt;
}

}  // namespace clscope::runtime::debug
