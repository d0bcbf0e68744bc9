// The session's forward moves.
#include "runtime/debug/control/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/debug/expression/format.h"

namespace clscope::runtime::debug {
namespace {

using program::StatementKind;
using sim::ErrorKind;
using sim::KernelError;

constexpr std::uint64_t kStepsPerPoll = 1024;
// A group that a launch never got past is stopped after this many steps, wherever it then is.
constexpr std::uint64_t kStepsOfEndlessGroup = 20000;

bool never_ends(const KernelError& error) { return !can_be_suppressed(error.kind); }

// The debugger's build makes these whether or not --check is on.
bool needs_check(const KernelError& error) {
  return error.kind == ErrorKind::uninitialized || error.kind == ErrorKind::nan ||
         error.kind == ErrorKind::division_by_zero;
}

}  // namespace

Session::Session(DebuggedLaunch& launch, Standing& standing, std::vector<KernelError> expected,
                 std::uint32_t seen)
    : launch_(launch),
      group_(launch.group),
      standing_(standing),
      client_(standing.client),
      expected_(std::move(expected)),
      seen_(seen) {}

Session::~Session() { end_watches(); }

void Session::arm() {
  version_ = client_.version;
  std::vector<Breakpoint> fresh = client_.breakpoints;
  std::erase_if(fresh, [&](const Breakpoint& each) { return each.id <= seen_; });
  breakpoints_.emplace(launch_, fresh);
  if (!breakpoints_->placed().empty())
    client_.send({.kind = Answer::Kind::note, .placed = breakpoints_->placed()});
  watches_.clear();
  for (Watch& watch : standing_.watches) {
    const bool is_enabled = std::ranges::count(fresh, watch.id, &Breakpoint::id) != 0;
    if (is_enabled && (!watch.is_in_buffer() || watch.is_reached_by(launch_.subject.launch)))
      watches_.push_back(&watch);
  }
}

void Session::end_watches() {
  Answer note{.kind = Answer::Kind::note};
  std::erase_if(watches_, [](const Watch* watch) { return !watch->is_in_buffer(); });
  standing_.watches.remove_if([&](const Watch& watch) {
    if (!watch.is_in_buffer()) note.ended.push_back(watch.id);
    return !watch.is_in_buffer();
  });
  if (!note.ended.empty()) client_.send(note);
}

void Session::enter_group() {
  is_in_group_ = true;
  next_group_ = group_.number() + 1;
  untried_.assign(group_.wave_count(), 0);
  wave_ = lane_ = chosen_lane_ = 0;
  end_watches();
}

bool Session::start_next_group() {
  const std::uint64_t count = launch_.state.group_count;
  for (;; client_.poll()) {
    if (version_ != client_.version) arm();
    if (next_group_ >= count || !client_.is_there()) return false;
    if ((client_.wants_pause && expected_.empty()) || !watches_.empty()) break;
    std::uint64_t with_error = count;
    for (const KernelError& error : expected_) {
      const std::optional<Seat> seat = launch_.seat_of(error.work_item);
      if (!seat || seat->group < next_group_ || !standing_.errors.is_new(error)) continue;
      // Such a kernel may make the error only after the groups before it have run.
      with_error = std::min(
          with_error, launch_.subject.kernel().depends_on_group_order ? next_group_ : seat->group);
    }
    const auto [group, is_sure] = breakpoints_->next_group(next_group_);
    next_group_ = std::min(group, with_error);
    if (next_group_ < count && (is_sure || with_error <= group)) break;
  }
  group_.start(next_group_);
  enter_group();
  return true;
}

void Session::focus_on(unsigned wave, Mask lanes) {
  if (std::exchange(wave_, wave) != wave) chosen_lane_ = lanes != 0 ? std::countr_zero(lanes) : 0;
  lane_ = lanes == 0 || has_lane(lanes, chosen_lane_) ? chosen_lane_ : std::countr_zero(lanes);
}

void Session::adopt_focus(const Request& request) {
  if (request.wave >= group_.wave_count()) throw DebugError("The group has no such wave.");
  if (request.wave) focus_on(*request.wave, group_.active_lanes(*request.wave));
}

bool Session::is_reached(const Goal& goal, const Statement& statement) const {
  const SourceKernel& source = launch_.source;
  if (!goal.follows_wave && !has_lane(group_.active_lanes(wave_), lane_)) return false;
  if (goal.verb == Verb::pause)
    return source.is_step(statement) || statement.kind == StatementKind::trip_in_line;
  const bool is_outside = source.is_within(goal.scope, statement.scope);
  if (goal.verb == Verb::finish) {
    return is_outside && source.function_of(statement.scope) != source.function_of(goal.scope) &&
           (source.is_step(statement) || statement.kind == StatementKind::after_call);
  }
  return source.is_step(statement) && (goal.verb == Verb::step || is_outside);
}

std::string Session::returned_value(const Statement& statement) {
  for (const program::ScopedVariable& variable :
       launch_.source.info.scopes[statement.scope].variables) {
    if (variable.name != program::kReturnedValue + std::to_string(statement.block)) continue;
    const ScopeNames names(launch_, {statement.scope, statement.site});
    return "Value returned: " +
           debug::text_of(names.types(), names.term_of(variable), group_.lane(wave_, lane_));
  }
  return "";
}

// During a step, the other waves run only to let it past a barrier, and ignore the breakpoints.
std::optional<Halt> Session::before_step(unsigned wave, const Goal& goal) {
  const Statement* statement = group_.statement_ahead(wave);
  if (statement == nullptr) return std::nullopt;
  const bool is_stepping = goal.verb != Verb::resume;
  const bool is_untried = group_.steps(wave) >= untried_[wave];
  if (is_untried) untried_[wave] = group_.steps(wave) + 1;
  if (is_stepping && wave != wave_) return std::nullopt;
  std::optional<LaunchBreakpoints::Hit> hit =
      is_untried ? breakpoints_->hit(*statement, wave) : std::nullopt;
  if (hit && is_stepping && !goal.follows_wave && !has_lane(hit->lanes, lane_)) hit.reset();
  if (hit) {
    focus_on(wave, hit->lanes);
    chosen_lane_ = lane_;
    if (launch_.machine && hit->is_at_entry && statement == &launch_.source.info.statements.front())
      launch_.machine->go_to_start(launch_.lane(wave_, lane_));
    return Halt{Reason::breakpoint, hit->id,
                hit->fault.empty() ? "" : "Its condition cannot be evaluated: " + hit->fault};
  }
  if (!is_stepping || !is_reached(goal, *statement)) return std::nullopt;
  if (goal.follows_wave) focus_on(wave, group_.active_lanes(wave));
  if (goal.verb == Verb::pause) {
    return Halt{Reason::pause, 0,
                client_.wants_pause ? ""
                                    : fmt::format("It has run for {} s, which is the time limit.",
                                                  standing_.time_limit_s)};
  }
  return Halt{Reason::step, 0, goal.verb == Verb::finish ? returned_value(*statement) : ""};
}

// It goes back to just before the step that made the error.
std::optional<Halt> Session::at_error(unsigned wave) {
  for (const KernelError& error : launch_.state.launch.errors.take()) {
    const auto is_same = [&](const KernelError& other) {
      return other.kind == error.kind && other.line == error.line;
    };
    if (!standing_.errors.is_new(error) ||
        (needs_check(error) && std::ranges::none_of(expected_, is_same)))
      continue;
    standing_.errors.mark_shown(error);
    group_.rewind(group_.time() - 1);
    const std::optional<Seat> seat = launch_.seat_of(error.work_item);
    // A wave that passes a barrier by is found out only once another waits there.
    unsigned shown = wave;
    for (unsigned other = group_.wave_count();
         error.kind == ErrorKind::barrier_divergence && other-- > 0;) {
      if (group_.wave(other).status == sim::Wave::Status::at_barrier) shown = other;
    }
    const Mask own = seat && seat->wave == shown ? Mask{1} << seat->lane : 0;
    const Mask active = group_.active_lanes(shown);
    focus_on(shown, (own & active) != 0 ? own : active);
    chosen_lane_ = lane_;
    return Halt{Reason::error, 0, error.message};
  }
  return std::nullopt;
}

// For an error that this group should have made, and that one group alone does not show, as a race.
std::optional<Halt> Session::at_expected_error() {
  for (const KernelError& error : expected_) {
    const std::optional<Seat> seat = launch_.seat_of(error.work_item);
    if (!seat || seat->group != group_.number() || !standing_.errors.is_new(error) ||
        (!group_.is_finished() && !never_ends(error)))
      continue;
    const program::SiteTable& sites = launch_.source.kernel.code.sites;
    const auto rate = [&](const Statement& statement) -> std::optional<double> {
      if (!has_lane(group_.active_lanes(seat->wave), seat->lane) ||
          sites[statement.site].line != error.line)
        return std::nullopt;
      return sites.position_of(statement.site).stack == error.stack ? 1 : 0;
    };
    const bool is_endless = !group_.is_finished();
    if (!is_endless && !seek(seat->wave, rate, 1, true)) continue;
    const unsigned wave = group_.is_ready(seat->wave) ? seat->wave : group_.next_ready(seat->wave);
    focus_on(wave, is_endless ? group_.active_lanes(wave) : Mask{1} << seat->lane);
    if (error.kind == ErrorKind::stopped && client_.wants_pause) {
      std::erase_if(expected_, never_ends);
      return Halt{Reason::pause};
    }
    standing_.errors.mark_shown(error);
    cannot_end_ = is_endless;
    return Halt{
        Reason::error, 0,
        error.message +
            (is_endless ? "" : "\nThis is the first time that the work-item comes to the line.")};
  }
  // A pause need not wait for an error that was not found.
  if (client_.wants_pause && group_.is_finished()) std::erase_if(expected_, never_ends);
  return std::nullopt;
}

std::string Session::describe(const Watch& watch, const Watch::Write& write, unsigned wave) const {
  // Of lanes that store to one place, the highest is the one whose value stays.
  const Lane lane = group_.lane(wave, std::bit_width(write.lanes) - 1);
  return fmt::format("{}: {} -> {}, written by work-item {} at {}", watch.expression, write.before,
                     write.after, launch_.text_of(launch_.item_of(lane)),
                     launch_.source.kernel.code.sites.name_of(group_.last_statement().site));
}

std::optional<Halt> Session::after_step(unsigned wave) {
  if (!launch_.state.launch.errors.empty()) {
    if (std::optional<Halt> halt = at_error(wave)) return halt;
  }
  for (Watch* watch : watches_) {
    const std::optional<Watch::Write> write = watch->after_step(group_, wave);
    if (!write || !write->is_change()) continue;
    focus_on(wave, std::bit_floor(write->lanes));
    return Halt{Reason::watch, watch->id, describe(*watch, *write, wave)};
  }
  return group_.time() == kStepsOfEndlessGroup ? at_expected_error() : std::nullopt;
}

void Session::prepare() {
  if (version_ != client_.version) arm();
  group_.log_accesses(!watches_.empty());
  for (Watch* watch : watches_) watch->refresh(group_);
}

// A launch that was paused as it ran at full speed has been put back to its start. It is first
// brought to the group that it was in, and at_expected_error() stops it there.
void Session::listen(Goal& goal, std::chrono::duration<double> spent) {
  client_.poll();
  if (version_ != client_.version) prepare();
  const bool is_on_its_way = std::ranges::any_of(expected_, [&](const KernelError& each) {
    return each.kind == ErrorKind::stopped && standing_.errors.is_new(each);
  });
  if (client_.wants_pause && !is_on_its_way) goal = {Verb::pause, 0, true};
  if (standing_.time_limit_s > 0 && spent.count() > standing_.time_limit_s)
    goal = {Verb::pause, 0, true};
}

std::optional<Halt> Session::run(const Request& request) {
  if (cannot_end_ && request.verb == Verb::resume) return std::nullopt;
  const auto start = std::chrono::steady_clock::now();
  Goal goal{request.verb, 0, request.follows_wave};
  bool has_moved = !is_in_group_ || !group_.is_ready(wave_);
  if (is_in_group_) {
    goal.scope =
        frames_of(launch_.source, group_.statement_of(wave_, lane_)).at(request.frame).scope;
    prepare();
  }
  unsigned running = wave_;
  for (std::uint64_t steps = 0;; ++steps) {
    // A step off the end of the kernel goes on to the next breakpoint.
    if (is_in_group_ && goal.verb != Verb::pause &&
        group_.wave(wave_).status == sim::Wave::Status::finished)
      goal.verb = Verb::resume;
    if (is_in_group_ && group_.is_finished()) {
      if (std::optional<Halt> halt = at_expected_error()) return halt;
      group_.keep();
      is_in_group_ = false;
    }
    if (!is_in_group_) {
      if (!start_next_group()) return std::nullopt;
      prepare();
      running = 0;
    }
    if (steps % kStepsPerPoll == 0) {
      listen(goal, std::chrono::steady_clock::now() - start);
      if (!client_.is_there()) return std::nullopt;
    }
    if (!group_.is_ready(running)) running = group_.next_ready(running);
    if (goal.verb == Verb::pause) focus_on(running, group_.active_lanes(running));
    if (std::exchange(has_moved, true)) {
      if (std::optional<Halt> halt = before_step(running, goal)) return halt;
    }
    const bool was_waiting = !group_.is_ready(wave_);
    const bool is_spinning = group_.step(running);
    if (std::optional<Halt> halt = after_step(running)) return halt;
    if (is_spinning) running = group_.next_ready(running);
    // The wave in focus is the first to go on from a barrier.
    if (was_waiting && group_.is_ready(wave_)) running = wave_;
  }
}

}  // namespace clscope::runtime::debug
