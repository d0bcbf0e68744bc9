// The user's breakpoints and watchpoints. Each change goes to the program at once.
#pragma once

#include "cli/debug/debuggee.h"

namespace clscope::cli {

// Reads "[LINE | FILE:LINE | FUNCTION] [launch N] [item X,Y,Z | group X,Y,Z] [if EXPRESSION]".
// Throws DebugError, as does each function here that takes a user's text.
debug::Breakpoint parse_breakpoint(std::string_view text);
// A breakpoint in a file, with the file's text if it can be read.
debug::Breakpoint breakpoint_at(const std::string& file, std::uint32_t line);
void check_syntax(const std::string& expression);
// "12,3", "12 3" or "(12, 3)".
debug::Id3 parse_id(std::string_view text);
std::uint64_t parse_count(std::string_view text);

class BreakpointList {
 public:
  struct Entry {
    debug::Breakpoint breakpoint;
    std::string text;  // As the user gave it, without the condition.
    bool is_enabled = true;
    bool is_temporary = false;
    bool was_placed = false;  // Some kernel has had code for it.
    std::uint64_t hits = 0;
    std::uint64_t hits_to_ignore = 0;
  };

  explicit BreakpointList(Debuggee& debuggee) : debuggee_(debuggee) {}

  const std::map<std::uint32_t, Entry>& entries() const { return entries_; }
  // Gives its id.
  std::uint32_t add(Entry entry);
  // `request` says whose expression it is. Gives the id, and the value now.
  std::pair<std::uint32_t, std::string> add_watch(debug::Request request);
  void change(std::uint32_t id, const std::function<void(Entry&)>& action);
  void remove(std::uint32_t id);
  // Watchpoints are addresses in one run of the program.
  void remove_watches();

  // Counts a hit. False if the stop is to be passed over.
  bool count(const debug::Stop& stop);
  // Gives what the user should be told of the note.
  std::string take_note(const debug::Answer& note);

 private:
  void send();

  Debuggee& debuggee_;
  std::map<std::uint32_t, Entry> entries_;
  std::uint32_t last_id_ = 0;
};

}  // namespace clscope::cli
