#include "cli/debug/dap_views.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/debug/breakpoint_list.h"
#include "support/text.h"

namespace clscope::cli::dap {
namespace {

using debug::DebugError;
using debug::Verb;

std::string group_of(const debug::Stop& stop) {
  return fmt::format("{} {}", stop.launch, stop.group);
}

// Whose values the other scopes show.
std::vector<debug::Row> work_item_rows(const debug::Stop& stop) {
  return {{"global id", stop.item},
          {"group", stop.group},
          {"lane", std::to_string(stop.lane)},
          {"state", stop.state.empty() ? "active" : stop.state},
          {"exec", fmt::format("0x{:0{}x}", stop.exec, (stop.lane_count + 3) / 4)},
          {"launch", std::to_string(stop.launch)}};
}

// The 12 of "lane 12 (inactive)" or "[12]".
std::uint64_t number_in(const std::string& name) {
  constexpr const char* kDigits = "0123456789";
  const std::size_t first = std::min(name.find_first_of(kDigits), name.size());
  return parse_count(name.substr(first, name.find_first_not_of(kDigits, first) - first));
}

}  // namespace

std::uint32_t wave_of(Number thread) {
  if (thread < 1 || thread > UINT16_MAX)
    throw DebugError(fmt::format("There is no thread {}.", thread));
  return thread - 1;
}

void require_stop(const Debuggee& debuggee) {
  if (!debuggee.is_stopped())
    throw DebugError(debuggee.is_alive() ? "No kernel is stopped." : "The program is not running.");
}

debug::Answer Views::ask(const debug::Request& request) {
  require_stop(debuggee_);
  return debuggee_.ask(request);
}

Number Views::handle_for(debug::Request request) {
  handles_.push_back(std::move(request));
  return std::ssize(handles_);
}

debug::Request Views::subject_of(Maybe<Number> handle) const {
  require_stop(debuggee_);
  if (!handle) return {};
  if (*handle < 1 || *handle > std::ssize(handles_))
    throw DebugError("That frame or variable is not one of this stop.");
  return handles_[*handle - 1];
}

Threads Views::threads() {
  listed_group_.clear();
  listed_threads_ = 1;
  // An editor can pause only a thread.
  if (!debuggee_.is_stopped()) return {{{1, "the program"}}};
  Threads all;
  for (const debug::Row& row : ask({.verb = Verb::waves}).rows)
    all.threads.push_back(
        {std::ssize(all.threads) + 1, fmt::format("wave {}: {}", all.threads.size(), row.name)});
  listed_group_ = group_of(*ask({.verb = Verb::status}).stop);
  listed_threads_ = std::ssize(all.threads);
  return all;
}

std::vector<ThreadChange> Views::take_thread_changes(const debug::Stop& stop) {
  std::vector<ThreadChange> changes;
  if (std::exchange(listed_group_, group_of(stop)) == group_of(stop)) return changes;
  for (Number id = 1; id <= listed_threads_; ++id) changes.push_back({"exited", id});
  listed_threads_ = stop.wave_count;
  for (Number id = 1; id <= listed_threads_; ++id) changes.push_back({"started", id});
  return changes;
}

std::pair<Source, Number> Views::locate(const debug::Place& place, const debug::Request& subject) {
  namespace fs = std::filesystem;
  std::error_code missing;
  for (const auto& [file, line] :
       {std::pair(place.path, place.path_line), {place.file, place.line}}) {
    if (!fs::is_regular_file(file, missing)) continue;
    const fs::path path = fs::absolute(file).lexically_normal();
    return {{path.filename(), path}, line - 1 + first_line};
  }
  const std::string text =
      ask({.verb = Verb::source, .wave = subject.wave, .frame = subject.frame}).text;
  const Number index = std::ranges::find(texts_, text) - texts_.begin();
  if (index == std::ssize(texts_)) texts_.push_back(text);
  // An editor takes the language from the name.
  return {{.name = place.is_in_header ? place.file : fmt::format("source-{}.cl", index + 1),
           .sourceReference = index + 1},
          place.text_line - 1 + first_line};
}

StackTrace Views::stack_trace(const RequestArguments& arguments) {
  const std::uint32_t wave = wave_of(arguments.threadId);
  const std::vector<debug::Place> places = ask({.verb = Verb::frames, .wave = wave}).places;
  StackTrace trace{.totalFrames = std::ssize(places)};
  for (Number frame = std::max<Number>(arguments.startFrame, 0);
       frame < trace.totalFrames &&
       (arguments.levels <= 0 || std::ssize(trace.stackFrames) < arguments.levels);
       ++frame) {
    const debug::Request subject{.wave = wave, .frame = static_cast<std::uint32_t>(frame)};
    const auto [source, line] = locate(places[frame], subject);
    trace.stackFrames.push_back(
        {handle_for(subject), places[frame].function, source, line, first_column});
    if (places[frame].position)
      trace.stackFrames.back().instructionPointerReference =
          std::to_string(*places[frame].position);
  }
  return trace;
}

Scopes Views::scopes(const RequestArguments& arguments) {
  debug::Request subject = subject_of(arguments.frameId);
  Scopes all;
  const auto add = [&](const char* name, const Maybe<Text>& hint, Verb verb) {
    subject.verb = verb;
    all.scopes.push_back({name, hint, handle_for(subject)});
  };
  add("Locals", "locals", Verb::locals);
  add("Arguments", "arguments", Verb::arguments);
  add("Work-item", {}, Verb::status);
  if (debuggee_.steps_machine_code()) add("Registers", "registers", Verb::registers);
  return all;
}

// A variable that each lane has opens into its lanes, and each of those into its parts.
Variable Views::variable_of(const debug::Row& row, debug::Request subject, bool has_lanes) {
  constexpr std::uint64_t kMostUnpaged = 100;
  Variable variable{row.name, row.value};
  if (row.expression.empty()) return variable;
  if (shows_types && !row.type.empty()) variable.type = row.type;
  if (!subject.lane) variable.evaluateName = row.expression;
  subject.expression = row.expression;
  subject.verb = has_lanes && !row.is_shared ? Verb::lanes : Verb::members;
  if (subject.verb == Verb::members && row.members > kMostUnpaged)
    variable.indexedVariables = row.members;
  subject.id[0] = variable.indexedVariables.value_or(0);
  if (subject.verb == Verb::lanes || row.members != 0)
    variable.variablesReference = handle_for(subject);
  return variable;
}

// Only long arrays are indexed, and `id[0]` has their length. The driver pages those.
std::vector<debug::Row> Views::rows_of(debug::Request subject, const RequestArguments& arguments) {
  constexpr Number kMostRows = 1 << 16;
  if (arguments.filter == (subject.id[0] != 0 ? "named" : "indexed")) return {};
  const Number start = std::max<Number>(arguments.start, 0);
  const Number count = arguments.count > 0 ? std::min(arguments.count, kMostRows) : kMostRows;
  subject.format = arguments.format.hex ? 'x' : 0;
  subject.number = start;
  subject.id[0] = count;
  debug::Answer answer = ask(subject);
  if (subject.verb == Verb::members) return std::move(answer.rows);
  std::vector<debug::Row> rows = answer.stop ? work_item_rows(*answer.stop) : answer.rows;
  rows.erase(rows.begin(), rows.begin() + std::min(start, std::ssize(rows)));
  rows.resize(std::min(count, std::ssize(rows)));
  return rows;
}

Variables Views::variables(const RequestArguments& arguments) {
  const debug::Request subject = subject_of(arguments.variablesReference);
  Variables all;
  for (debug::Row& row : rows_of(subject, arguments)) {
    debug::Request inner = subject;
    if (subject.verb == Verb::lanes) {
      inner.lane = number_in(row.name);
      row.name = fmt::format("lane {}{}", row.name, row.is_active ? "" : " (inactive)");
    }
    if (subject.verb == Verb::registers && !row.note.empty()) row.value += "  " + row.note;
    all.variables.push_back(
        variable_of(row, inner, subject.verb != Verb::lanes && subject.verb != Verb::members));
  }
  return all;
}

Evaluated Views::evaluate(const RequestArguments& arguments) {
  debug::Request request = subject_of(arguments.frameId);
  request.verb = Verb::evaluate;
  request.expression = arguments.expression;
  request.format = arguments.format.hex ? 'x' : 0;
  const Variable variable = variable_of(ask(request).rows.at(0), request, true);
  return {variable.value, variable.type, variable.variablesReference, variable.indexedVariables};
}

debug::Request Views::watch_for(const RequestArguments& arguments) {
  debug::Request subject = subject_of(
      arguments.variablesReference != 0 ? arguments.variablesReference : arguments.frameId);
  if (arguments.variablesReference == 0) {
    subject.expression = arguments.name;
  } else if (subject.verb == Verb::lanes) {
    subject.lane = number_in(arguments.name);
  } else {
    RequestArguments page;
    if (subject.id[0] != 0)
      page = {.start = static_cast<Number>(number_in(arguments.name)), .count = 1};
    const std::vector<debug::Row> rows = rows_of(subject, page);
    const auto row = std::ranges::find(rows, arguments.name, &debug::Row::name);
    if (row == rows.end()) throw DebugError(fmt::format("There is no '{}' here.", arguments.name));
    subject.expression = row->expression;
  }
  if (subject.expression.empty() || subject.expression.starts_with('$'))
    throw DebugError("Only variables and places in memory can be watched.");
  subject.verb = Verb::evaluate;
  ask(subject);
  return subject;
}

SourceText Views::source(const RequestArguments& arguments) const {
  const Number reference = arguments.source.sourceReference.value_or(arguments.sourceReference);
  if (reference < 1 || reference > std::ssize(texts_)) throw DebugError("There is no such source.");
  return {texts_[reference - 1]};
}

// The protocol wants as many instructions as it asks for, also beyond the kernel's ends.
Instructions Views::disassemble(const RequestArguments& arguments) {
  constexpr Number kMost = 1 << 20;
  const debug::Answer listing = ask({.verb = Verb::disassembly});
  const std::string& reference = arguments.memoryReference;
  char* end = nullptr;
  const Number base = std::strtoll(reference.c_str(), &end, reference.starts_with("0x") ? 16 : 10);
  if (reference.empty() || *end != '\0')
    throw DebugError(fmt::format("'{}' is not the address of an instruction.", reference));
  Number first = 0;
  for (const Number part : {base, arguments.offset, arguments.instructionOffset})
    first += std::clamp(part, -kMost, kMost);
  const debug::Request kernel{
      .frame = static_cast<std::uint32_t>(ask({.verb = Verb::frames}).places.size() - 1)};
  Instructions all;
  for (Number position = first;
       position < first + std::clamp<Number>(arguments.instructionCount, 0, kMost); ++position) {
    // VS Code leaves out those at -1.
    Instruction& instruction =
        all.instructions.emplace_back(Instruction{std::to_string(std::max<Number>(position, -1))});
    if (position < 0 || position >= std::ssize(listing.rows) ||
        listing.rows[position].value.empty()) {
      instruction.presentationHint = "invalid";
      continue;
    }
    // A bundle has a line for each slot.
    for (const std::string& slot : support::split(listing.rows[position].value, '\n'))
      instruction.instruction += (instruction.instruction.empty() ? "" : "  |  ") + slot;
    const debug::Place& place = listing.places[position];
    if (place.line != 0 && (!place.is_in_header || !place.path.empty()))
      std::tie(instruction.location, instruction.line) = locate(place, kernel);
  }
  return all;
}

}  // namespace clscope::cli::dap
