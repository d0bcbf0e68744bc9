// The commands that look at the program.
#include <fmt/core.h>

#include <algorithm>

#include "cli/debug/console.h"
#include "cli/debug/wording.h"
#include "support/text.h"

namespace clscope::cli {

using debug::DebugError;
using debug::Verb;

void Console::print_value(const Words& words) const {
  say(fmt::format("{} = {}\n", words.text, ask(Verb::evaluate, words).rows.at(0).value));
}

void Console::add_display(const Words& words) {
  check_syntax(words.text);
  if (debuggee_.is_stopped()) print_value(words);
  displays_.push_back(words);
}

void Console::show_displays() const {
  for (const Words& words : displays_) {
    try {
      print_value(words);
    } catch (const DebugError&) {
      // As in gdb, one that is out of scope is left out.
      continue;
    }
  }
}

void Console::backtrace() const {
  const std::vector<debug::Place> places = ask(Verb::frames, {}).places;
  for (std::size_t number = 0; number < places.size(); ++number)
    say(frame_text(number, places[number]));
}

void Console::choose_frame(std::int64_t number) {
  const std::vector<debug::Place> places = ask(Verb::frames, {}).places;
  if (number < 0 || number >= std::ssize(places))
    throw DebugError(fmt::format("The frames are numbered from 0 to {}.", places.size() - 1));
  frame = number;
  next_listed_ = 0;
  say(frame_text(frame, places[frame]) + numbered_line(places[frame].line, places[frame].text));
}

void Console::list(const Words& words) {
  constexpr std::int64_t kLines = 10;
  std::string place = words.text;
  std::string text;
  std::int64_t centre = 1;
  std::int64_t shift = 0;  // What #line adds to a line's number.
  if (const std::size_t colon = place.rfind(':'); colon != std::string::npos) {
    text = breakpoint_at(place.substr(0, colon), 1).file_text;
    if (text.empty())
      throw DebugError(fmt::format("There is no file '{}'.", place.substr(0, colon)));
    place.erase(0, colon + 1);
  } else if (debuggee_.is_stopped()) {
    text = ask(Verb::source, {}).text;
    const debug::Place here = ask(Verb::frames, {}).places.at(frame);
    centre = here.line;
    shift = centre - here.text_line;
  } else if (debuggee_.target().file()) {
    text = debuggee_.target().file()->source.text;
  } else {
    throw DebugError(
        "A program's kernels are not known until it launches one. `start` stops at the first.");
  }
  const std::vector<std::string> lines =
      support::split(text.substr(0, text.find_last_not_of('\n') + 1), '\n');
  const auto number = [](const std::string& digits) -> std::int64_t {
    return std::min<std::uint64_t>(parse_count(digits), INT32_MAX);
  };
  const std::size_t comma = place.find(',');
  if (place.find_first_of("0123456789") == 0) {
    centre = number(place.substr(0, comma));
  } else if (!place.empty()) {
    const auto found = std::ranges::find_if(lines, [&](const std::string& line) {
      return line.find(" " + place + "(") != std::string::npos;
    });
    if (found == lines.end())
      throw DebugError(fmt::format("This source has no function '{}'.", place));
    centre = found - lines.begin() + 1 + shift + kLines / 2;
  }
  std::int64_t first = comma != std::string::npos ? centre : centre - kLines / 2;
  if (place.empty() && next_listed_ != 0) first = next_listed_;
  first = std::max(first, std::max<std::int64_t>(shift, 0) + 1);
  const std::int64_t end = std::ssize(lines) + shift;
  if (first > end) throw DebugError(fmt::format("The source ends at line {}.", end));
  const std::int64_t last = std::min(
      end, comma != std::string::npos ? number(place.substr(comma + 1)) : first + kLines - 1);
  for (std::int64_t line = first; line <= last; ++line)
    say(numbered_line(line, lines[line - shift - 1]));
  next_listed_ = last + 1;
}

void Console::info(const Words& words) const {
  std::vector<std::string> names = support::split(words.text, ' ');
  std::erase(names, "");
  const auto is = [&](std::string_view topic) {
    return !names.empty() && topic.starts_with(names[0]);
  };
  if (is("breakpoints") || words.text == "watchpoints") return list_breakpoints();
  if (is("locals") || is("args")) {
    const std::vector<debug::Row> rows = ask(is("args") ? Verb::arguments : Verb::locals, {}).rows;
    for (const debug::Row& row : rows) say(fmt::format("{} = {}\n", row.name, row.value));
    if (rows.empty()) say("There are none here.\n");
  } else if (is("waves") || is("threads")) {
    for (unsigned number = 0; const debug::Row& row : ask(Verb::waves, {}).rows)
      say(fmt::format("{} wave {}  {}  {}, {}\n", row.is_active ? '*' : ' ', number++, row.name,
                      row.value, row.note));
  } else if (is("registers")) {
    std::vector<debug::Row> rows = ask(Verb::registers, {}).rows;
    std::erase_if(rows, [&](const debug::Row& row) {
      return names.size() > 1 &&
             std::none_of(names.begin() + 1, names.end(), [&](const std::string& name) {
               return (row.name + ".")
                   .starts_with(name.substr(name.starts_with('$') ? 1 : 0) + ".");
             });
    });
    if (rows.empty()) throw DebugError("The kernel uses no such register.");
    say(registers_text(rows));
  } else {
    throw DebugError("`info` takes locals, args, registers, waves or breakpoints.");
  }
}

}  // namespace clscope::cli
