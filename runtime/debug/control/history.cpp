// The session's moves that run a group again: backwards, and to the same line in another wave.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/debug/control/session.h"

namespace clscope::runtime::debug {

// Goes to the moment, in the group's past or its near future, at which the wave is about to start
// the statement that is rated highest. It looks no further ahead once one is rated `enough`.
bool Session::seek(unsigned wave, const Rater& rate, double enough, bool passes_barriers) {
  const std::uint64_t now = group_.time();
  const std::uint64_t end = now + (std::isinf(enough) ? 20'000 : 2'000'000);
  std::optional<double> best;
  std::uint64_t best_time = now;
  const auto look = [&](unsigned running) {
    const Statement* statement = running == wave ? group_.statement_ahead(wave) : nullptr;
    const std::optional<double> rating = statement != nullptr ? rate(*statement) : std::nullopt;
    if (rating <= best) return;
    best = rating;
    best_time = group_.time();
  };
  group_.rewind(now, look);
  for (unsigned running = wave;
       group_.time() < end && group_.wave(wave).status != sim::Wave::Status::finished;) {
    if (!group_.is_ready(running) && !passes_barriers) break;
    if (!group_.is_ready(running)) running = group_.next_ready(running);
    look(running);
    if (best >= enough) break;
    if (group_.step(running) && passes_barriers) running = group_.next_ready(running);
  }
  group_.rewind(best_time);
  untried_[wave] = std::max(untried_[wave], group_.steps(wave) + 1);
  return best.has_value();
}

void Session::forget_later_stops() {
  for (unsigned wave = 0; wave < group_.wave_count(); ++wave)
    untried_[wave] = std::min(untried_[wave], group_.steps(wave));
  untried_[wave_] = group_.steps(wave_) + 1;
  cannot_end_ = false;
}

Halt Session::go_back(const Request& request) {
  const ScopeId scope =
      frames_of(launch_.source, group_.statement_of(wave_, lane_)).at(request.frame).scope;
  const Goal goal{request.verb == Verb::reverse_step ? Verb::step : Verb::next, scope,
                  request.follows_wave};
  const bool is_step = request.verb != Verb::reverse_resume;
  prepare();
  std::uint64_t time = 0;
  std::pair<unsigned, Mask> focus(wave_, 0);
  Halt halt{Reason::start_of_group};
  const auto before = [&](unsigned wave) {
    for (Watch* watch : group_.time() == 0 ? watches_ : std::vector<Watch*>())
      watch->refresh(group_);
    const Statement* statement = group_.statement_ahead(wave);
    if (statement == nullptr) return;
    if (is_step && wave == wave_ && is_reached(goal, *statement)) {
      std::tie(time, focus, halt) = std::tuple(
          group_.time(),
          std::pair(wave, goal.follows_wave ? group_.active_lanes(wave) : Mask{1} << lane_),
          Halt{Reason::step});
    } else if (const auto hit = is_step ? std::nullopt : breakpoints_->hit(*statement, wave)) {
      std::tie(time, focus, halt) =
          std::tuple(group_.time(), std::pair(wave, hit->lanes), Halt{Reason::breakpoint, hit->id});
    }
  };
  const auto after = [&](unsigned wave) {
    for (Watch* watch : is_step ? std::vector<Watch*>() : watches_) {
      const std::optional<Watch::Write> write = watch->after_step(group_, wave);
      if (!write || !write->is_change()) continue;
      std::tie(time, focus, halt) =
          std::tuple(group_.time() - 1, std::pair(wave, std::bit_floor(write->lanes)),
                     Halt{Reason::watch, watch->id, describe(*watch, *write, wave)});
    }
  };
  group_.rewind(group_.time(), before, after);
  if (is_step && halt.reason == Reason::start_of_group)
    throw DebugError("The work-item is at the start of the kernel.");
  group_.rewind(time);
  focus_on(focus.first, focus.second);
  forget_later_stops();
  return halt;
}

Halt Session::go_to_last_write(const Request& request) {
  const ScopeNames names(
      launch_, frames_of(launch_.source, group_.statement_of(wave_, lane_)).at(request.frame));
  Watch watch(launch_, names.term_of(request.expression), group_.lane(wave_, lane_),
              request.expression, 0);
  std::optional<std::tuple<std::uint64_t, unsigned, Mask, std::string>> last;
  group_.log_accesses(true);
  group_.rewind(
      group_.time(),
      [&](unsigned) {
        if (group_.time() == 0) watch.refresh(group_);
      },
      [&](unsigned wave) {
        const std::optional<Watch::Write> write = watch.after_step(group_, wave);
        if (write)
          last = {group_.time() - 1, wave, std::bit_floor(write->lanes),
                  describe(watch, *write, wave)};
        // A declaration with no value makes its variable new.
        if (write && write->is_declaration()) last.reset();
      });
  if (!last)
    throw DebugError(
        fmt::format("Nothing in this work-group has written '{}'.", request.expression));
  const auto& [time, wave, lanes, message] = *last;
  group_.rewind(time);
  focus_on(wave, lanes);
  chosen_lane_ = lane_;
  forget_later_stops();
  return {Reason::step, 0, message};
}

// The debugger's wave follows to the line of the new instruction.
Halt Session::step_instruction(bool is_forwards) {
  if (!launch_.machine)
    throw DebugError("Instructions can be stepped only under clscope debug --machine.");
  MachineView& machine = *launch_.machine;
  const CardCode& card = launch_.card();
  machine.step(launch_.lane(wave_, lane_), is_forwards);
  const sim::MachineWave& wave = machine.wave(launch_.lane(wave_, lane_));
  const program::SiteId site = card.site_of(wave.position());
  focus_on(wave_, wave.exec() & group_.wave(wave_).lanes);
  const Lane lane = launch_.lane(wave_, lane_);
  const auto agreement = machine.rater(lane);
  seek(
      wave_,
      [&](const Statement& statement) -> std::optional<double> {
        if (statement.site != site || statement.kind > program::StatementKind::trip_in_line ||
            !has_lane(group_.active_lanes(wave_), lane_))
          return std::nullopt;
        return agreement(statement);
      },
      INFINITY, true);
  machine.stay(lane);
  return {};
}

// Another wave is taken to the same line on the same trip, if it comes there.
Halt Session::choose(const Request& request) {
  const sim::LaunchState& launch = launch_.state.launch;
  const sim::Launch& sizes = launch.launch;
  std::optional<Seat> seat = Seat{group_.number(), wave_, 0};
  if (request.verb == Verb::choose_item) {
    seat = launch_.seat_of(request.id);
    if (!seat)
      throw DebugError(fmt::format("The launch has no such work-item. Its size is {}, from {} on.",
                                   launch_.text_of(sizes.global_size),
                                   launch_.text_of(sizes.global_offset)));
  } else if (request.verb == Verb::choose_group) {
    const std::optional<std::uint64_t> number = launch_.number_of_group(request.id);
    if (!number)
      throw DebugError("The launch has no such group. It has " +
                       launch_.text_of({launch.groups[0], launch.groups[1], launch.groups[2]}) +
                       " of them.");
    seat = {*number, 0, 0};
  } else {
    const bool is_wave = request.verb == Verb::choose_wave;
    const unsigned count = is_wave ? group_.wave_count() : std::popcount(group_.wave(wave_).lanes);
    if (request.id[0] >= count)
      throw DebugError(fmt::format("The {} are numbered from 0 to {}.",
                                   is_wave ? "group's waves" : "wave's lanes", count - 1));
    (is_wave ? seat->wave : seat->lane) = request.id[0];
  }
  const Statement& statement = group_.statement_of(wave_, lane_);
  const double visit = group_.visit_under_way(wave_, statement);
  const bool is_other_group = seat->group != group_.number();
  const bool is_other_wave = is_other_group || seat->wave != wave_;
  if (is_other_group) {
    launch_.jump_to_group(seat->group);
    enter_group();
  }
  const auto rate = [&](const Statement& each) -> std::optional<double> {
    if (&each != &statement) return std::nullopt;
    return -std::abs(group_.visits(seat->wave, each) - visit);
  };
  const bool is_elsewhere = is_other_wave && !seek(seat->wave, rate, 0, is_other_group);
  wave_ = seat->wave;
  chosen_lane_ = lane_ = seat->lane;
  if (request.verb == Verb::choose_wave || request.verb == Verb::choose_group)
    focus_on(wave_, group_.active_lanes(wave_));
  return {Reason::choice, 0,
          is_elsewhere ? "This wave does not come to " +
                             launch_.source.kernel.code.sites.name_of(statement.site) + "."
                       : ""};
}

Halt Session::jump(const Request& request) {
  switch (request.verb) {
    case Verb::step_instruction:
    case Verb::reverse_instruction: return step_instruction(request.verb == Verb::step_instruction);
    case Verb::last_write: return go_to_last_write(request);
    case Verb::reverse_step:
    case Verb::reverse_next:
    case Verb::reverse_resume: return go_back(request);
    default: return choose(request);
  }
}

}  // namespace clscope::runtime::debug
