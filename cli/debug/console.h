// The debugger's commands, in gdb's words. console.cpp has their table; running.cpp has those that
// move the program, and viewing.cpp those that look at it.
#pragma once

#include "cli/debug/breakpoint_list.h"

namespace clscope::cli {

class Console {
 public:
  using Printer = std::function<void(std::string_view)>;

  Console(Debuggee& debuggee, BreakpointList& breakpoints, Printer print)
      : debuggee_(debuggee), breakpoints_(breakpoints), print_(std::move(print)) {}

  // Returns when the program has stopped again, or ended. Throws DebugError for a mistake, which
  // leaves all as it was.
  void execute(std::string_view line);
  bool has_quit() const { return has_quit_; }
  // Whether the launch file of the last run was refused, or did not build.
  bool target_failed() const { return target_failed_; }

  // What an empty line after this one stands for: a move is repeated.
  static std::string repetition_of(std::string_view line);
  // Whether the line is a command that an editor's console may run: one that does not let the
  // program run. The second says whether it moves to another line or work-item.
  static bool suits_editor(std::string_view line);
  static bool moves(std::string_view line);
  // For completion.
  static std::vector<std::string> names();

  // The wave and the frame that an editor has chosen.
  std::optional<std::uint32_t> wave;
  std::uint32_t frame = 0;

 private:
  // What follows a command's name.
  struct Words {
    std::string text;
    char format = 0;  // As in print/x.
  };
  enum class Effect : std::uint8_t { looks, jumps, runs, other };
  struct Command {
    const char* name;
    const char* alias;
    const char* usage;
    const char* help;
    Effect effect;
    std::function<void(Console&, const Words&)> run;
  };

  // console.cpp
  static std::span<const Command> commands();
  static const Command& command_named(std::string_view name);
  static std::pair<const Command*, Words> parse(std::string_view line);
  void say(std::string_view text) const;
  debug::Answer ask(debug::Verb verb, const Words& words) const;
  debug::Request request(debug::Verb verb, const Words& words) const;
  void help(const Words& words) const;
  void set(const Words& words);

  // running.cpp
  void add_breakpoint(const Words& words, bool is_temporary);
  void check_against_launch_file(const debug::Breakpoint& breakpoint) const;
  void add_watch(const Words& words);
  void for_each_breakpoint(const Words& words, const std::function<void(std::uint32_t)>& action);
  void set_condition(const Words& words);
  void ignore(const Words& words);
  void list_breakpoints() const;
  void run();
  void move(debug::Verb verb, const Words& words);
  void jump(const debug::Request& request);
  void wait_for_stop();
  void show(const debug::Stop& stop);
  void show_exit(const Debuggee::Event& event);

  // viewing.cpp
  void print_value(const Words& words) const;
  void add_display(const Words& words);
  void show_displays() const;
  void backtrace() const;
  void choose_frame(std::int64_t number);
  void list(const Words& words);
  void info(const Words& words) const;

  Debuggee& debuggee_;
  BreakpointList& breakpoints_;
  Printer print_;
  std::optional<debug::Stop> last_stop_;
  std::vector<Words> displays_;
  std::uint32_t next_listed_ = 0;  // The line with which `list` goes on; 0 after a stop.
  bool follows_wave_ = false;
  bool has_quit_ = false;
  bool target_failed_ = false;
};

}  // namespace clscope::cli
