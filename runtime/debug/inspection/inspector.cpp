#include "runtime/debug/inspection/inspector.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "runtime/debug/expression/format.h"
#include "runtime/debug/inspection/card_places.h"
#include "runtime/debug/inspection/machine_state.h"

namespace clscope::runtime::debug {
namespace {

using Status = sim::Wave::Status;

// So that a selector can follow it.
std::string as_operand(const std::string& expression) {
  const auto is_plain = [](const Token& token) {
    return token.kind != Token::Kind::symbol || token.text == "." || token.text == "[" ||
           token.text == "]";
  };
  return std::ranges::all_of(tokens_of(expression), is_plain) ? expression : "(" + expression + ")";
}

class Inspector {
 public:
  Inspector(DebuggedLaunch& launch, const Session& session, const Client& client,
            const Request& request)
      : launch_(launch),
        group_(launch.group),
        types_(launch.source.types),
        client_(client),
        request_(request),
        lane_(lane_for(session)),
        frames_(frames_of(launch.source, group_.statement_of(lane_.wave, lane_.index))) {
    if (request.frame >= frames_.size()) throw DebugError("There is no such frame.");
  }

  Viewpoint viewpoint() const { return {launch_, lane_, frames_[request_.frame]}; }
  Term term() const { return names().term_of(request_.expression); }

  Stop stop() const {
    const Mask active = group_.active_lanes(lane_.wave);
    Stop stop{
        .kernel = launch_.source.kernel.name,
        .launch = launch_.subject.number,
        .item = launch_.text_of(launch_.item_of(lane_)),
        .group = launch_.text_of({lane_.group[0], lane_.group[1], lane_.group[2]}),
        .wave = lane_.wave,
        .lane = lane_.index,
        .wave_count = group_.wave_count(),
        .lane_count = static_cast<std::uint32_t>(std::popcount(group_.wave(lane_.wave).lanes)),
        .exec = exec(),
        .state = state_of(lane_.wave),
        .place = place_of(frames_[request_.frame])};
    if (active != 0 && !has_lane(active, lane_.index)) stop.state = "inactive";
    if (launch_.machine) {
      stop.place.position = launch_.machine->wave(lane_).position();
      stop.instruction = instruction_text(*launch_.card().instructions().at(*stop.place.position));
    }
    return stop;
  }

  std::vector<Place> places() const {
    std::vector<Place> all;
    for (const StackFrame& frame : frames_) {
      Place& place = all.emplace_back(place_of(frame));
      const ScopeNames names(launch_, frame);
      for (const program::ScopedVariable* variable : names.variables()) {
        if (!variable->is_parameter) continue;
        place.arguments += fmt::format("{}{}={}", place.arguments.empty() ? "" : ", ",
                                       variable->name, brief(names.term_of(*variable)));
      }
    }
    if (launch_.machine) all.front().position = launch_.machine->wave(lane_).position();
    return all;
  }

  std::vector<Row> waves() const {
    std::vector<Row> rows;
    for (unsigned wave = 0; wave < group_.wave_count(); ++wave) {
      const Mask lanes = group_.wave(wave).lanes;
      const auto item = [&](unsigned lane) {
        return launch_.text_of(launch_.item_of(group_.lane(wave, lane)));
      };
      const Mask active = group_.active_lanes(wave);
      const Statement& statement =
          group_.statement_of(wave, active != 0 ? std::countr_zero(active) : 0);
      rows.push_back(
          {.name = fmt::format("work-items {} to {}", item(0), item(std::bit_width(lanes) - 1)),
           .value = launch_.source.kernel.code.sites.name_of(statement.site),
           .note = group_.is_ready(wave) ? fmt::format("{} of {} lanes active",
                                                       std::popcount(active), std::popcount(lanes))
                                         : state_of(wave),
           .is_active = wave == lane_.wave});
    }
    return rows;
  }

  std::vector<Row> variables(bool are_parameters) const {
    std::vector<Row> rows;
    const ScopeNames scope = names();
    for (const program::ScopedVariable* variable : scope.variables()) {
      if (variable->is_parameter == are_parameters)
        rows.push_back(row_of(variable->name, variable->name, scope.term_of(*variable), lane_));
    }
    return rows;
  }

  Row row_of(std::string name, std::string expression, const Term& term, const Lane& lane) const {
    return {.name = std::move(name),
            .value = text_of(types_, term, lane, request_.format),
            .type = types_.name_of(term.type),
            .expression = std::move(expression),
            .is_shared = term.varies == Varies::by_launch ||
                         (term.address && term.space != Space::private_ &&
                          types_[term.type].kind == TypeKind::array),
            .members = count_parts(types_, term.type)};
  }

  // From `number` on, and at most `id[0]` of them.
  std::vector<Row> members() const {
    constexpr std::uint64_t kMostRows = 1000;
    const Term whole = term();
    const std::uint64_t end =
        std::min(count_parts(types_, whole.type),
                 request_.number + (request_.id[0] != 0 ? request_.id[0] : kMostRows));
    std::vector<Row> rows;
    for (std::uint64_t index = request_.number; index < end; ++index) {
      const std::string selector = selector_of(types_, whole.type, index);
      Row& row = rows.emplace_back(row_of(selector.starts_with('.') ? selector.substr(1) : selector,
                                          as_operand(request_.expression) + selector,
                                          part_at(types_, whole, index), lane_));
      if (selector.empty()) row.members = 0;
    }
    return rows;
  }

  std::vector<Row> lanes() const {
    const Term each = term();
    const Mask active = exec();
    std::vector<Row> rows;
    for (int index = 0; index < std::popcount(group_.wave(lane_.wave).lanes); ++index) {
      const Lane lane = launch_.lane(lane_.wave, index);
      Row& row = rows.emplace_back(row_of(std::to_string(index), request_.expression, each, lane));
      row.note = launch_.text_of(launch_.item_of(lane));
      row.is_active = has_lane(active, index);
    }
    return rows;
  }

  std::string source() const {
    std::string text;
    for (const std::string& line :
         launch_.source.lines_of(launch_.source.frame_of(frames_[request_.frame].site)))
      text += line + "\n";
    return text;
  }

  // Throws if its condition makes sense at none of its statements.
  std::vector<Place> places_of(const Breakpoint& breakpoint) const {
    const std::vector<const Statement*> statements = statements_for(breakpoint, launch_.source);
    for (const Statement* statement : statements) {
      try {
        if (!breakpoint.condition.empty())
          ScopeNames(launch_, {statement->scope, statement->site}).term_of(breakpoint.condition);
        return {place_of({statement->scope, statement->site})};
      } catch (const DebugError&) {
        if (statement == statements.back()) throw;
      }
    }
    return {};
  }

 private:
  Lane lane_for(const Session& session) const {
    const unsigned wave = request_.wave.value_or(session.wave());
    if (wave >= group_.wave_count()) throw DebugError("The group has no such wave.");
    const Mask active = group_.active_lanes(wave);
    const unsigned lane = request_.lane.value_or(
        wave == session.wave() ? session.lane() : (active != 0 ? std::countr_zero(active) : 0));
    if (lane >= sim::kLanes || !has_lane(group_.wave(wave).lanes, lane))
      throw DebugError("The wave has no such lane.");
    return launch_.lane(wave, lane);
  }

  ScopeNames names() const { return {launch_, frames_[request_.frame]}; }
  Place place_of(const StackFrame& frame) const {
    return launch_.source.place_of(frame.site, client_.files);
  }
  Mask exec() const {
    return launch_.machine ? launch_.machine->wave(lane_).exec() : group_.active_lanes(lane_.wave);
  }

  std::string state_of(unsigned wave) const {
    const Status status = group_.wave(wave).status;
    return status == Status::finished
               ? "finished"
               : (status == Status::at_barrier ? "waiting at a barrier" : "");
  }

  // An address differs from run to run, so a backtrace has only what it points into.
  std::string brief(const Term& term) const {
    const TypeKind kind = types_[term.type].kind;
    if (kind == TypeKind::record || kind == TypeKind::array) return "...";
    const std::string text = text_of(types_, term, lane_);
    return kind == TypeKind::pointer ? text.substr(text.ends_with('>') ? text.find('<') : 0) : text;
  }

  DebuggedLaunch& launch_;
  const GroupReplay& group_;
  Types& types_;
  const Client& client_;
  const Request& request_;
  Lane lane_;
  std::vector<StackFrame> frames_;
};

}  // namespace

Stop describe_stop(DebuggedLaunch& launch, const Session& session, const Client& client,
                   const Halt& halt) {
  const Request request;
  Stop stop = Inspector(launch, session, client, request).stop();
  stop.reason = halt.reason;
  stop.breakpoint = halt.breakpoint;
  stop.message = halt.message;
  return stop;
}

Answer inspect(DebuggedLaunch& launch, const Session& session, Standing& standing,
               const Request& request) {
  const Inspector inspector(launch, session, standing.client, request);
  const Viewpoint view = inspector.viewpoint();
  switch (request.verb) {
    case Verb::frames: return {.places = inspector.places()};
    case Verb::waves: return {.rows = inspector.waves()};
    case Verb::arguments:
    case Verb::locals: return {.rows = inspector.variables(request.verb == Verb::arguments)};
    case Verb::evaluate:
      return {.rows = {inspector.row_of(request.expression, request.expression, inspector.term(),
                                        view.lane)}};
    case Verb::members: return {.rows = inspector.members()};
    case Verb::lanes: return {.rows = inspector.lanes()};
    case Verb::registers: return {.rows = register_rows(view)};
    case Verb::disassembly: return disassembly(view, standing.client.files);
    case Verb::place_of:
      return {.text = describe_place(view, request.expression, inspector.term())};
    case Verb::banks: return {.text = describe_banks(view, request.expression, inspector.term())};
    case Verb::source: return {.text = inspector.source()};
    case Verb::check_breakpoint: return {.places = inspector.places_of(request.breakpoints.at(0))};
    case Verb::watch:
      return {.text = standing.watches
                          .emplace_back(launch, inspector.term(), view.lane, request.expression,
                                        request.number)
                          .refresh(launch.group)};
    default: return {.stop = inspector.stop()};
  }
}

}  // namespace clscope::runtime::debug
