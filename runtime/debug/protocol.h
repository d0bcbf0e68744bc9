// What `clscope debug` and the driver, inside the program that it debugs, say to each other. The
// command holds the breakpoints and words the output. The driver holds the launch, and answers.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace clscope::runtime::debug {

using Id3 = std::array<std::uint64_t, 3>;

// A mistake in a command or an expression. The session goes on.
class DebugError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// With neither a line nor a function, it is at the start of every kernel.
struct Breakpoint {
  std::uint32_t id = 0;
  bool is_watch = false;  // Then Verb::watch has told the driver the rest.
  std::string file;       // Empty for a kernel's own.
  std::string
      file_text;  // If the file exists. A program's source has no name, and is known by this.
  std::uint32_t line = 0;
  std::string function;
  std::uint64_t launch = 0;  // 0 for any.
  std::optional<Id3> item;
  std::optional<Id3> group;
  std::string condition;
};

enum class Verb : std::uint8_t {
  // These two may be sent at any time, and get no answer.
  set_breakpoints,
  pause,
  // After these the launch runs. The answer is empty, and a stop may follow.
  resume,
  step,
  next,
  finish,
  // The answer to these has the new stop.
  step_instruction,
  reverse_instruction,
  reverse_step,
  reverse_next,
  reverse_resume,
  last_write,
  choose_item,
  choose_lane,
  choose_wave,
  choose_group,
  // These change nothing. The comments say what the answer holds.
  status,            // stop
  frames,            // places
  waves,             // rows
  arguments,         // rows
  locals,            // rows
  evaluate,          // one row
  members,           // rows, from `number` on
  lanes,             // rows
  registers,         // rows
  disassembly,       // rows and places, for the whole listing
  place_of,          // text
  banks,             // text
  source,            // text: all of the one that the frame is in
  watch,             // text. `number` is the watchpoint's id.
  check_breakpoint,  // places: where `breakpoints[0]` lies in this kernel, if anywhere
};

struct Request {
  Verb verb = Verb::status;
  std::string expression;
  char format = 0;  // One of gdb's letters, such as x.
  std::uint64_t number = 0;
  Id3 id{};
  // Whom it is about, if not the work-item in focus. A frame counts from the innermost.
  std::optional<std::uint32_t> wave;
  std::optional<std::uint32_t> lane;
  std::uint32_t frame = 0;
  bool follows_wave = false;  // A step also stops where the work-item in focus is inactive.

  std::vector<Breakpoint> breakpoints;
  bool steps_machine_code = false;
};

struct Place {
  std::string function;
  std::string arguments;  // Such as "a=1, b=2".
  std::string file;
  std::uint32_t line = 0;
  bool is_in_header = false;
  std::string text;             // Of the line.
  std::uint32_t text_line = 0;  // Its number in Verb::source's text.
  // The file of a breakpoint that has this function in it, if any, and the line's number there.
  std::string path;
  std::uint32_t path_line = 0;
  std::optional<std::uint32_t> position;  // Of the wave's next machine instruction.
};

// A variable, a lane, a register or the like.
struct Row {
  std::string name;
  std::string value;
  std::string type;
  std::string note;
  std::string expression;  // That gives the value.
  bool is_active = true;
  bool is_shared = false;     // It is the same for all lanes.
  std::uint64_t members = 0;  // How many rows Verb::members has.
};

enum class Reason : std::uint8_t { breakpoint, step, watch, error, pause, start_of_group, choice };

struct Stop {
  Reason reason = Reason::step;
  std::uint32_t breakpoint = 0;
  std::string message;
  std::string kernel;
  std::uint64_t launch = 0;
  std::string item;  // Such as "(12, 3)".
  std::string group;
  std::uint32_t wave = 0;
  std::uint32_t lane = 0;
  std::uint32_t wave_count = 0;
  std::uint32_t lane_count = 0;
  std::uint64_t exec = 0;
  std::string state;  // Empty, or why the work-item is not running: "inactive", "finished".
  Place place;
  std::string instruction;  // The next one, when machine code is stepped.
};

struct Answer {
  // The driver also sends stops and notes unasked.
  enum class Kind : std::uint8_t { reply, stopped, note };
  Kind kind = Kind::reply;
  std::string error;
  std::optional<Stop> stop;
  std::vector<Row> rows;
  std::vector<Place> places;
  std::string text;
  // In a note: breakpoints that a kernel has code for, and watchpoints that have ended.
  std::vector<std::uint32_t> placed;
  std::vector<std::uint32_t> ended;
};

}  // namespace clscope::runtime::debug
