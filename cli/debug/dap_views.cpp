#include "cli/debug/dap_views.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/debug/breakpoint_list.h"

namespace clscope::cli::dap {

using debug::DebugError;
using debug::Verb;

std::uint32_t wave_of(Number thread) {
  if (thread < 1 || thread > UINT16_MAX)
    throw DebugError(fmt::format("There is no thread {}.", thread));
  return thread - 1;
}

Number Views::handle_for(debug::Request request) {
  handles_.push_back(std::move(request));
  return std::ssize(handles_);
}

debug::Request Views::subject_of(Maybe<Number> handle) const {
  if (!handle) return {};
  if (*handle < 1 || *handle > std::ssize(handles_))
    throw DebugError("That frame or variable is not one of this stop.");
  return handles_[*handle - 1];
}

Threads Views::threads() {
  // An editor can pause only a thread.
  if (!debuggee_.is_stopped()) return {{{1, "the program"}}};
  Threads all;
  for (const debug::Row& row : debuggee_.ask({.verb = Verb::waves}).rows)
    all.threads.push_back(
        {std::ssize(all.threads) + 1, fmt::format("wave {}: {}", all.threads.size(), row.name)});
  return all;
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
      debuggee_.ask({.verb = Verb::source, .wave = subject.wave, .frame = subject.frame}).text;
  const Number index = std::ranges::find(texts_, text) - texts_.begin();
  if (index == std::ssize(texts_)) texts_.push_back(text);
  return {{.name = place.file, .sourceReference = index + 1}, place.text_line - 1 + first_line};
}

StackTrace Views::stack_trace(const RequestArguments& arguments) {
  const std::uint32_t wave = wave_of(arguments.threadId);
  const std::vector<debug::Place> places =
      debuggee_.ask({.verb = Verb::frames, .wave = wave}).places;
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
  const auto add = [&](const char* name, const char* hint, Verb verb) {
    subject.verb = verb;
    all.scopes.push_back({name, hint, handle_for(subject)});
  };
  add("Locals", "locals", Verb::locals);
  add("Arguments", "arguments", Verb::arguments);
  if (debuggee_.steps_machine_code()) add("Registers", "registers", Verb::registers);
  return all;
}

// A variable that each lane has opens into its lanes, and each of those into its parts.
Variable Views::variable_of(const debug::Row& row, debug::Request subject, bool has_lanes) {
  constexpr std::uint64_t kMostUnpaged = 100;
  Variable variable{row.name, row.value, row.type};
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

Variables Views::variables(const RequestArguments& arguments) {
  const debug::Request subject = subject_of(arguments.variablesReference);
  debug::Request request = subject;
  request.format = arguments.format.hex ? 'x' : 0;
  request.number = std::max<Number>(arguments.start, 0);
  request.id[0] = std::max<Number>(arguments.count, 0);
  Variables all;
  // Only long arrays are paged, and they have no named parts.
  if (arguments.filter == "named" && subject.id[0] != 0) return all;
  for (debug::Row& row : debuggee_.ask(request).rows) {
    debug::Request inner = subject;
    if (subject.verb == Verb::lanes) {
      inner.lane = all.variables.size();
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
  const Variable variable = variable_of(debuggee_.ask(request).rows.at(0), request, true);
  return {variable.value, variable.type, variable.variablesReference};
}

debug::Request Views::watch_for(const RequestArguments& arguments) {
  debug::Request subject = subject_of(
      arguments.variablesReference != 0 ? arguments.variablesReference : arguments.frameId);
  if (arguments.variablesReference == 0) {
    subject.expression = arguments.name;
  } else if (subject.verb == Verb::lanes) {
    subject.lane = parse_count(
        arguments.name.substr(0, arguments.name.find(" (")).substr(arguments.name.find(' ') + 1));
  } else {
    const std::vector<debug::Row> rows = debuggee_.ask(subject).rows;
    const auto row = std::ranges::find(rows, arguments.name, &debug::Row::name);
    if (row == rows.end()) throw DebugError(fmt::format("There is no '{}' here.", arguments.name));
    subject.expression = row->expression;
  }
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
  const debug::Answer listing = debuggee_.ask({.verb = Verb::disassembly});
  const std::string& reference = arguments.memoryReference;
  const Number first =
      std::clamp<Number>(std::strtoll(reference.c_str(), nullptr, 0), -kMost, kMost) +
      std::clamp(arguments.instructionOffset, -kMost, kMost);
  Instructions all;
  for (Number position = first; position < first + std::min(arguments.instructionCount, kMost);
       ++position) {
    Instruction& instruction = all.instructions.emplace_back(Instruction{std::to_string(position)});
    if (position < 0 || position >= std::ssize(listing.rows)) {
      instruction.presentationHint = "invalid";
      continue;
    }
    instruction.instruction = listing.rows[position].value;
    std::ranges::replace(instruction.instruction, '\n', '|');
    const debug::Place& place = listing.places[position];
    if (place.line != 0 && (!place.is_in_header || !place.path.empty()))
      std::tie(instruction.location, instruction.line) = locate(place, {});
  }
  return all;
}

}  // namespace clscope::cli::dap
