#include "cli/debug/console.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/debug/wording.h"
#include "support/spelling.h"
#include "support/text.h"

namespace clscope::cli {

using debug::DebugError;
using debug::Verb;

std::span<const Console::Command> Console::commands() {
  using enum Effect;
  using C = Console;
  using W = const Words&;
  const auto moving = [](Verb verb) {
    return [verb](C& console, W words) { console.move(verb, words); };
  };
  const auto choosing = [](Verb verb) {
    return [verb](C& console, W words) {
      if (words.text.empty())
        return console.say(stop_text(*console.ask(Verb::status, {}).stop, nullptr));
      debug::Request request = console.request(verb, {});
      request.id = parse_id(words.text);
      console.jump(request);
    };
  };
  const auto enabling = [](bool is_on) {
    return [is_on](C& console, W words) {
      console.for_each_breakpoint(words, [&](std::uint32_t id) {
        console.breakpoints_.change(
            id, [&](BreakpointList::Entry& entry) { entry.is_enabled = is_on; });
      });
    };
  };
  const auto count_or = [](W words, std::uint32_t otherwise) -> std::int64_t {
    return words.text.empty() ? otherwise
                              : std::min<std::uint64_t>(parse_count(words.text), UINT32_MAX);
  };
  static const std::vector<Command> all = {
      {"break", "b",
       "[LINE | FILE:LINE | FUNCTION] [launch N] [item X,Y,Z | group X,Y,Z] [if EXPR]",
       "Stop there, once for each wave. With no place, at the start of any kernel", other,
       [](C& c, W w) { c.add_breakpoint(w, false); }},
      {"tbreak", "", "PLACE...", "The same, but only once", other,
       [](C& c, W w) { c.add_breakpoint(w, true); }},
      {"watch", "", "EXPR", "Stop when a variable or a place in memory changes", other,
       &C::add_watch},
      {"delete", "d", "[N...]", "Delete these breakpoints, or all", other,
       [](C& c, W w) {
         c.for_each_breakpoint(w, [&](std::uint32_t id) { c.breakpoints_.remove(id); });
       }},
      {"disable", "", "[N...]", "Turn breakpoints off", other, enabling(false)},
      {"enable", "", "[N...]", "Turn them on again", other, enabling(true)},
      {"condition", "", "N [EXPR]", "Change a breakpoint's condition, or remove it", other,
       &C::set_condition},
      {"ignore", "", "N COUNT", "Pass over a breakpoint that many times", other, &C::ignore},
      {"run", "r", "", "Start the program, or start it again", other, [](C& c, W) { c.run(); }},
      {"start", "", "", "The same, and stop at the first line of the first kernel", other,
       [](C& c, W) {
         c.breakpoints_.add({.text = "the first kernel", .is_temporary = true});
         c.run();
       }},
      {"continue", "c", "[N]", "Run to the next stop", runs, moving(Verb::resume)},
      {"step", "s", "[N]", "Run to the work-item's next line, into calls", runs,
       moving(Verb::step)},
      {"next", "n", "[N]", "The same, over calls", runs, moving(Verb::next)},
      {"finish", "fin", "", "Run until the function returns, and show its result", runs,
       moving(Verb::finish)},
      {"stepi", "si", "[N]", "With --machine: run one instruction, or one bundle", jumps,
       moving(Verb::step_instruction)},
      {"nexti", "ni", "[N]", "The same, since machine code has no calls", jumps,
       moving(Verb::step_instruction)},
      {"reverse-step", "rs", "[N]", "Go back a line, into calls", jumps,
       moving(Verb::reverse_step)},
      {"reverse-next", "rn", "[N]", "Go back a line, over calls", jumps,
       moving(Verb::reverse_next)},
      {"reverse-stepi", "rsi", "[N]", "With --machine: go back an instruction", jumps,
       moving(Verb::reverse_instruction)},
      {"reverse-continue", "rc", "", "Go back to the group's last breakpoint or watched change",
       jumps, moving(Verb::reverse_resume)},
      {"last-write", "", "EXPR",
       "Go back to the group's last write of a variable or a place in memory", jumps,
       [](C& c, W w) { c.jump(c.request(Verb::last_write, w)); }},
      {"item", "", "[X,Y,Z]", "Switch to the work-item with this global id", jumps,
       choosing(Verb::choose_item)},
      {"lane", "", "[N]", "Switch to another lane of the wave", jumps, choosing(Verb::choose_lane)},
      {"wave", "thread", "[N]", "Switch to another wave of the group", jumps,
       choosing(Verb::choose_wave)},
      {"group", "", "[X,Y,Z]", "Switch to another work-group", jumps, choosing(Verb::choose_group)},
      {"print", "p", "[/x|t|d|u|f] EXPR", "Show an OpenCL C expression. p[0]@8 is eight elements",
       looks, &C::print_value},
      {"lanes", "", "[/x|t|d|u|f] EXPR", "Show it in each lane of the wave", looks,
       [](C& c, W w) { c.say(lanes_text(c.ask(Verb::lanes, w).rows)); }},
      {"display", "", "[/x|t|d|u|f] EXPR", "Print it at each stop", other, &C::add_display},
      {"undisplay", "", "", "Print none of those any more", other,
       [](C& c, W) { c.displays_.clear(); }},
      {"whatis", "ptype", "EXPR", "Show its type", looks,
       [](C& c, W w) { c.say(c.ask(Verb::evaluate, w).rows.at(0).type + "\n"); }},
      {"where", "", "[EXPR]", "Say where it is on the card at this line. Alone, it is backtrace",
       looks,
       [](C& c, W w) { w.text.empty() ? c.backtrace() : c.say(c.ask(Verb::place_of, w).text); }},
      {"lds", "", "EXPR", "Show a __local array by bank, or which bank each lane's element is in",
       looks, [](C& c, W w) { c.say(c.ask(Verb::banks, w).text); }},
      {"backtrace", "bt", "", "List the calls that led here", looks,
       [](C& c, W) { c.backtrace(); }},
      {"frame", "f", "[N]", "Choose one of those", other,
       [=](C& c, W w) { c.choose_frame(count_or(w, c.frame)); }},
      {"up", "", "[N]", "Choose the caller", other,
       [=](C& c, W w) { c.choose_frame(c.frame + count_or(w, 1)); }},
      {"down", "", "[N]", "Choose the function that it called", other,
       [=](C& c, W w) { c.choose_frame(c.frame - count_or(w, 1)); }},
      {"list", "l", "[LINE | FIRST,LAST | FUNCTION]", "Show the source", looks, &C::list},
      {"disassemble", "", "[all]", "Show the machine code here, or all of it", looks,
       [](C& c, W w) { c.say(listing_text(c.ask(Verb::disassembly, {}), w.text == "all")); }},
      {"info", "i", "locals | args | registers [NAME...] | waves | breakpoints", "List those",
       looks, &C::info},
      {"set", "", "follow item | wave", "Whether a step also stops where the work-item is inactive",
       other, &C::set},
      {"kill", "", "", "End the program", other, [](C& c, W) { c.debuggee_.kill(); }},
      {"help", "h", "[COMMAND]", "Describe the commands", looks, &C::help},
      {"quit", "q", "", "End the program and the debugger", other,
       [](C& c, W) { c.has_quit_ = true; }}};
  return all;
}

std::vector<std::string> Console::names() {
  std::vector<std::string> all;
  for (const Command& command : commands()) all.emplace_back(command.name);
  return all;
}

// As in gdb, the start of a name will do if no other starts so.
const Console::Command& Console::command_named(std::string_view name) {
  std::vector<std::string_view> matches;
  for (const Command& command : commands()) {
    if (name == command.name || name == command.alias) return command;
    if (std::string_view(command.name).starts_with(name)) matches.emplace_back(command.name);
  }
  if (matches.size() == 1) return command_named(matches[0]);
  if (matches.empty())
    throw DebugError(fmt::format("'{}' is not a command.{} `help` lists them.",
                                 support::shortened(name, 40), support::suggestion(name, names())));
  throw DebugError(fmt::format("'{}' could be any of {}.", name, fmt::join(matches, ", ")));
}

std::pair<const Console::Command*, Console::Words> Console::parse(std::string_view line) {
  line = support::trimmed(line);
  if (line.empty() || line.starts_with('#')) return {};
  const std::size_t end = std::min(line.find_first_of(" \t/(", 1), line.size());
  const Command& command = command_named(line.substr(0, end));
  Words words{std::string(support::trimmed(line.substr(end)))};
  if (words.text.starts_with('/') && std::string_view(command.usage).starts_with("[/")) {
    const std::string format = words.text.substr(1, words.text.find_first_of(" \t") - 1);
    if (format.size() != 1 || format.find_first_of("xtduf") != 0)
      throw DebugError(
          fmt::format("'/{}' is not a format. They are /x, /t (binary), /d, /u and /f.", format));
    words = {std::string(support::trimmed(words.text.substr(2))), format[0]};
  }
  if (!words.text.empty() && *command.usage == '\0')
    throw DebugError(fmt::format("`{}` takes nothing after it.", command.name));
  return {&command, words};
}

void Console::execute(std::string_view line) {
  if (const auto [command, words] = parse(line); command != nullptr) command->run(*this, words);
}

std::string Console::repetition_of(std::string_view line) {
  const auto [command, words] = parse(line);
  if (command == nullptr) return "";
  if (command->name == std::string_view("list")) return command->name;
  return command->effect == Effect::runs || (command->effect == Effect::jumps && words.text.empty())
             ? std::string(line)
             : "";
}

bool Console::suits_editor(std::string_view line) {
  const std::string_view name = line.substr(0, line.find_first_of(" /"));
  return std::ranges::any_of(commands(), [&](const Command& each) {
    return name == each.name && each.effect <= Effect::jumps;
  });
}

bool Console::moves(std::string_view line) { return parse(line).first->effect == Effect::jumps; }

void Console::say(std::string_view text) const { print_(printable_lines(text)); }

debug::Request Console::request(Verb verb, const Words& words) const {
  return {.verb = verb,
          .expression = words.text,
          .format = words.format,
          .wave = wave,
          .frame = frame,
          .follows_wave = follows_wave_};
}

debug::Answer Console::ask(Verb verb, const Words& words) const {
  return debuggee_.ask(request(verb, words));
}

void Console::help(const Words& words) const {
  if (!words.text.empty()) {
    const Command& command = command_named(words.text);
    return say(fmt::format("{} {}\n  {}.\n", command.name, command.usage, command.help));
  }
  for (const Command& command : commands())
    say(fmt::format(
        "{:21} {}\n",
        command.name + (*command.alias != '\0' ? std::string(", ") + command.alias : ""),
        command.help));
  say("`help COMMAND` gives its arguments. An empty line repeats a move, and Ctrl-C pauses a "
      "kernel.\n");
}

void Console::set(const Words& words) {
  const std::string setting = support::squeezed(words.text);
  if (setting != "followwave" && setting != "followitem")
    throw DebugError(
        "There is only `set follow item` and `set follow wave`. The debugger changes no values.");
  follows_wave_ = setting == "followwave";
}

}  // namespace clscope::cli
