// The commands that set breakpoints and move the program.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cli/debug/console.h"
#include "cli/debug/wording.h"
#include "support/text.h"
#include "support/wording.h"

namespace clscope::cli {
namespace {

using debug::DebugError;
using debug::Verb;
using Kind = Debuggee::Event::Kind;

std::string with_condition(const BreakpointList::Entry& entry) {
  return entry.text +
         (entry.breakpoint.condition.empty() ? "" : " if " + entry.breakpoint.condition);
}

std::string place_text(const debug::Breakpoint& breakpoint) {
  std::string text = breakpoint.function.empty() ? "any kernel" : breakpoint.function;
  if (breakpoint.line != 0)
    text = fmt::format("{}{}", breakpoint.file.empty() ? "line " : breakpoint.file + ":",
                       breakpoint.line);
  if (breakpoint.launch != 0) text += fmt::format(", launch {}", breakpoint.launch);
  if (const std::optional<debug::Id3> id = breakpoint.item ? breakpoint.item : breakpoint.group) {
    const std::size_t axes = (*id)[2] != 0 ? 3 : ((*id)[1] != 0 ? 2 : 1);
    text += fmt::format(", {} ({})", breakpoint.item ? "work-item" : "group",
                        fmt::join(std::span(*id).first(axes), ", "));
  }
  return text;
}

// "3 rest": the breakpoint's id, and the rest.
std::pair<std::uint32_t, std::string> split_id(const std::string& text) {
  const std::size_t end = std::min(text.find(' '), text.size());
  return {std::min<std::uint64_t>(parse_count(text.substr(0, end)), UINT32_MAX),
          std::string(support::trimmed(text.substr(end)))};
}

}  // namespace

// A program's kernels are not known before it runs, but a launch file's source is.
void Console::check_against_launch_file(const debug::Breakpoint& breakpoint) const {
  const std::optional<launch_file::LaunchFile>& file = debuggee_.target().file();
  if (!file || !file->binary.empty()) return;
  const std::string& text = file->source.text;
  // With these, the text alone does not tell.
  const auto is_in_text = [&](const char* word) { return text.find(word) != std::string::npos; };
  if (std::ranges::any_of(std::array{"include", "##", "#line"}, is_in_text)) return;
  const std::size_t lines = std::ranges::count(text, '\n') + (text.ends_with('\n') ? 0 : 1);
  if (breakpoint.file.empty() && breakpoint.line > lines)
    throw DebugError(
        fmt::format("{} has only {}.", file->source.name, support::counted(lines, "line")));
  if ((text + file->source.options).find(breakpoint.function) == std::string::npos)
    throw DebugError(
        fmt::format("{} has no function '{}'.", file->source.name, breakpoint.function));
}

void Console::add_breakpoint(const Words& words, bool is_temporary) {
  debug::Breakpoint breakpoint = parse_breakpoint(words.text);
  check_against_launch_file(breakpoint);
  BreakpointList::Entry entry{.is_temporary = is_temporary};
  if (debuggee_.is_stopped()) {
    // As in gdb, a line is one of the file at hand, and no place at all means this line.
    const debug::Place here = ask(Verb::frames, {}).places.at(frame);
    if (breakpoint.line == 0 && breakpoint.function.empty() && breakpoint.launch == 0)
      breakpoint.line = here.line;
    if (breakpoint.line != 0 && breakpoint.file.empty() && here.is_in_header)
      breakpoint.file = here.file;
  }
  entry.was_placed = debuggee_.has_code_for(breakpoint);
  entry.text = place_text(breakpoint);
  entry.breakpoint = std::move(breakpoint);
  const bool is_elsewhere = debuggee_.is_stopped() && !entry.was_placed;
  say(fmt::format("{} {} at {}{}\n", is_temporary ? "Temporary breakpoint" : "Breakpoint",
                  breakpoints_.add(entry), with_condition(entry),
                  is_elsewhere ? ". This kernel has no code there." : ""));
}

void Console::add_watch(const Words& words) {
  const auto [id, value] = breakpoints_.add_watch(request(Verb::watch, words));
  say(fmt::format("Watchpoint {}: {} = {}\n", id, words.text, value));
}

void Console::for_each_breakpoint(const Words& words,
                                  const std::function<void(std::uint32_t)>& action) {
  std::vector<std::uint32_t> ids;
  for (std::string rest = words.text; !rest.empty();) {
    std::tie(ids.emplace_back(), rest) = split_id(rest);
    breakpoints_.change(ids.back(), [](const BreakpointList::Entry&) {});
  }
  for (const auto& [id, entry] : breakpoints_.entries()) {
    if (words.text.empty()) ids.push_back(id);
  }
  std::ranges::for_each(ids, action);
}

void Console::set_condition(const Words& words) {
  const auto [id, condition] = split_id(words.text);
  if (!condition.empty()) check_syntax(condition);
  breakpoints_.change(id, [&](BreakpointList::Entry& entry) {
    if (entry.breakpoint.is_watch) throw DebugError("A watchpoint takes no condition.");
    entry.breakpoint.condition = condition;
  });
}

void Console::ignore(const Words& words) {
  const auto [id, count] = split_id(words.text);
  breakpoints_.change(
      id, [&](BreakpointList::Entry& entry) { entry.hits_to_ignore = parse_count(count); });
}

void Console::list_breakpoints() const {
  if (breakpoints_.entries().empty()) say("There are no breakpoints.\n");
  for (const auto& [id, entry] : breakpoints_.entries()) {
    say(fmt::format("{:<3} {} {}, hit {}{}\n", id, entry.breakpoint.is_watch ? "watch" : "break at",
                    with_condition(entry), support::counted(entry.hits, "time"),
                    entry.is_enabled ? "" : ", disabled"));
  }
}

void Console::run() {
  debuggee_.kill();
  breakpoints_.remove_watches();
  last_stop_.reset();
  try {
    debuggee_.start();
  } catch (const std::runtime_error& error) {
    target_failed_ = true;
    throw DebugError(error.what());
  }
  wait_for_stop();
}

void Console::move(Verb verb, const Words& words) {
  for (std::uint64_t left = words.text.empty() ? 1 : parse_count(words.text);
       left > 0 && !has_quit_; --left) {
    if (verb > Verb::finish) {
      jump(request(verb, {}));
      continue;
    }
    if (debuggee_.is_stopped() || !debuggee_.is_alive()) ask(verb, {});
    wait_for_stop();
    if (!debuggee_.is_stopped() ||
        (verb != Verb::resume && last_stop_->reason != debug::Reason::step))
      break;
  }
}

void Console::jump(const debug::Request& request) {
  const debug::Stop stop = *debuggee_.ask(request).stop;
  while (debuggee_.has_note()) say(breakpoints_.take_note(debuggee_.wait().answer));
  show(stop);
}

void Console::wait_for_stop() {
  for (bool is_pausing = false;;) {
    const Debuggee::Event event = debuggee_.wait();
    if (event.kind == Kind::exited) return show_exit(event);
    if (event.kind == Kind::note) say(breakpoints_.take_note(event.answer));
    if (event.kind == Kind::stopped && breakpoints_.count(*event.answer.stop))
      return show(*event.answer.stop);
    if (event.kind == Kind::stopped) debuggee_.ask({.verb = Verb::resume});
    has_quit_ = event.kind == Kind::termination;
    if (has_quit_ || (event.kind == Kind::interrupt && std::exchange(is_pausing, true))) {
      debuggee_.kill();
      return say("\nThe program has been killed.\n");
    }
    if (event.kind != Kind::interrupt) continue;
    debuggee_.pause();
    say("\nPausing in this kernel or the next. Ctrl-C again kills the program.\n");
  }
}

void Console::show(const debug::Stop& stop) {
  say(stop_text(stop, last_stop_ ? &*last_stop_ : nullptr));
  last_stop_ = stop;
  frame = next_listed_ = 0;
  show_displays();
}

void Console::show_exit(const Debuggee::Event& event) {
  target_failed_ = debuggee_.target().file() && event.status == kMistake;
  for (const auto& [id, entry] : breakpoints_.entries()) {
    if (entry.is_enabled && !entry.breakpoint.is_watch && entry.hits == 0 && !target_failed_) {
      say(fmt::format("Breakpoint {} was never hit{}.\n", id,
                      entry.was_placed ? "" : ": no launch had " + entry.text));
    }
  }
  breakpoints_.remove_watches();
  say(event.text);
}

}  // namespace clscope::cli
