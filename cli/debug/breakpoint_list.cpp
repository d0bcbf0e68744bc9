#include "cli/debug/breakpoint_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "program/build.h"
#include "runtime/debug/expression/syntax.h"
#include "support/files.h"
#include "support/text.h"

namespace clscope::cli {

using debug::DebugError;

std::uint64_t parse_count(std::string_view text) {
  text = support::trimmed(text);
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size())
    throw DebugError(text.empty() ? "A number is missing."
                                  : fmt::format("'{}' is not a whole number.", text));
  return count;
}

debug::Id3 parse_id(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace_if(
      spaced, [](char each) { return each == ',' || each == '(' || each == ')'; }, ' ');
  std::vector<std::string> parts = support::split(spaced, ' ');
  std::erase(parts, "");
  if (parts.empty() || parts.size() > 3)
    throw DebugError("Give one to three numbers, as in 12 or 12,3.");
  debug::Id3 id{};
  std::ranges::transform(parts, id.begin(), parse_count);
  return id;
}

void check_syntax(const std::string& expression) { debug::parse(debug::tokens_of(expression)); }

debug::Breakpoint breakpoint_at(const std::string& file, std::uint32_t line) {
  debug::Breakpoint breakpoint{.file = file, .line = line};
  if (std::error_code missing; std::filesystem::is_regular_file(file, missing))
    breakpoint.file_text = support::read_text(file, program::kMostSourceBytes);
  return breakpoint;
}

debug::Breakpoint parse_breakpoint(std::string_view text) {
  std::vector<std::string> words = support::split(support::printable(text), ' ');
  std::erase(words, "");
  const auto is_condition = [](const std::string& word) {
    return word == "if" || word.starts_with("if(");
  };
  const auto condition = std::ranges::find_if(words, is_condition);
  // A function may be called "launch" too, but no number follows it.
  const auto next_clause = [&](auto from) {
    return std::min(
        condition,
        std::adjacent_find(from, condition, [](const std::string& word, const std::string& next) {
          return (word == "launch" || word == "item" || word == "group") &&
                 next.find_first_of("(-0123456789") == 0;
        }));
  };
  const auto joined = [](auto first, auto end) {
    return fmt::format("{}", fmt::join(first, end, " "));
  };

  auto clause = next_clause(words.begin());
  const std::string location = joined(words.begin(), clause);
  const std::size_t colon = location.rfind(':');
  debug::Breakpoint breakpoint;
  if (colon != std::string::npos || location.find_first_of("0123456789") == 0) {
    const std::uint64_t line = parse_count(location.substr(colon + 1));
    if (line == 0 || line > UINT32_MAX) throw DebugError(fmt::format("There is no line {}.", line));
    breakpoint = breakpoint_at(colon != std::string::npos ? location.substr(0, colon) : "", line);
  } else if (const auto tokens = debug::tokens_of(location);
             tokens.size() > 1 || (!tokens.empty() && tokens[0].kind != debug::Token::Kind::name)) {
    throw DebugError(fmt::format(
        "'{}' is not a line, FILE:LINE or a function. `help break` gives the forms.", location));
  } else {
    breakpoint.function = location;
  }
  while (clause != condition) {
    const auto end = next_clause(clause + 1);
    const std::string numbers = joined(clause + 1, end);
    if (*clause != "launch") {
      (*clause == "item" ? breakpoint.item : breakpoint.group) = parse_id(numbers);
    } else if (breakpoint.launch = parse_count(numbers); breakpoint.launch == 0) {
      throw DebugError("Launches are numbered from 1.");
    }
    clause = end;
  }
  if (condition == words.end()) return breakpoint;
  breakpoint.condition = support::trimmed(joined(condition, words.end()).substr(2));
  check_syntax(breakpoint.condition);
  return breakpoint;
}

void BreakpointList::send() {
  std::vector<debug::Breakpoint> enabled;
  for (const auto& [id, entry] : entries_) {
    if (entry.is_enabled) enabled.push_back(entry.breakpoint);
  }
  debuggee_.set_breakpoints(std::move(enabled));
}

std::uint32_t BreakpointList::add(Entry entry) {
  entry.breakpoint.id = ++last_id_;
  entries_[last_id_] = std::move(entry);
  send();
  return last_id_;
}

std::pair<std::uint32_t, std::string> BreakpointList::add_watch(debug::Request request) {
  request.verb = debug::Verb::watch;
  request.number = last_id_ + 1;
  std::string value = debuggee_.ask(request).text;
  return {add({.breakpoint = {.is_watch = true}, .text = request.expression, .was_placed = true}),
          std::move(value)};
}

void BreakpointList::change(std::uint32_t id, const std::function<void(Entry&)>& action) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) throw DebugError(fmt::format("There is no breakpoint {}.", id));
  action(found->second);
  send();
}

void BreakpointList::remove(std::uint32_t id) {
  if (entries_.erase(id) == 0) throw DebugError(fmt::format("There is no breakpoint {}.", id));
  send();
}

void BreakpointList::remove_watches() {
  std::erase_if(entries_, [](const auto& each) { return each.second.breakpoint.is_watch; });
  send();
}

bool BreakpointList::count(const debug::Stop& stop) {
  const auto found = entries_.find(stop.breakpoint);
  if (found == entries_.end()) return true;
  Entry& entry = found->second;
  ++entry.hits;
  if (entry.hits_to_ignore > 0) {
    --entry.hits_to_ignore;
    return false;
  }
  if (entry.is_temporary) remove(stop.breakpoint);
  return true;
}

std::string BreakpointList::take_note(const debug::Answer& note) {
  std::string text = note.text.empty() ? "" : note.text + "\n";
  for (auto& [id, entry] : entries_)
    entry.was_placed = entry.was_placed || std::ranges::count(note.placed, id) != 0;
  for (const std::uint32_t id : note.ended) {
    if (entries_.erase(id) != 0)
      text += fmt::format("Watchpoint {} is deleted: its work-group has ended.\n", id);
  }
  return text;
}

}  // namespace clscope::cli
