// The program under the debugger: its processes, their sockets, and the breakpoints that they get.
#pragma once

#include <deque>
#include <list>

#include "cli/target.h"
#include "runtime/debug/channel.h"

namespace clscope::cli {

namespace debug = runtime::debug;

class Debuggee {
 public:
  // What the program gets for its standard streams.
  enum class Streams : std::uint8_t { shared, no_input, captured };

  struct Event {
    enum class Kind : std::uint8_t {
      stopped,
      note,
      output,  // With `text`, if its streams are captured.
      error_output,
      exited,       // `text` says how, after any errors that were not a kernel's.
      input,        // The descriptor that wait() was given can be read.
      interrupt,    // Ctrl-C.
      termination,  // This process has been told to end.
    };
    Kind kind = Kind::note;
    debug::Answer answer;
    std::string text;
    int status = 0;
  };

  explicit Debuggee(Streams streams) : streams_(streams) {}
  ~Debuggee() { kill(); }
  Debuggee(const Debuggee&) = delete;
  Debuggee& operator=(const Debuggee&) = delete;

  // Call it before start(). Throws std::runtime_error for a mistake in the target or its card.
  void set_target(const Arguments& arguments);
  const Target& target() const { return *target_; }
  bool steps_machine_code() const { return arguments_.has("machine"); }
  bool is_alive() const { return run_.has_value(); }
  bool is_stopped() const { return stopped_ != nullptr; }

  // It reads a launch file afresh. Throws std::runtime_error.
  void start();
  // With all the processes that it has started.
  void kill();
  void set_breakpoints(std::vector<debug::Breakpoint> breakpoints);
  void pause();
  // Throws DebugError if the answer is one, or if no kernel is stopped.
  debug::Answer ask(const debug::Request& request);
  // Whether a kernel is stopped, and has code for it. Throws DebugError for a bad condition.
  bool has_code_for(const debug::Breakpoint& breakpoint);
  Event wait(int input = -1);
  // Whether wait() has something from before the last answer.
  bool has_note() const { return !events_.empty() && events_.front().kind == Event::Kind::note; }

 private:
  struct Run {
    support::TemporaryFolder folder;
    pid_t process = 0;
    support::KeptDescriptor listener;
    std::array<support::KeptDescriptor, 2> output;  // Standard output, and standard error.
    std::list<debug::Channel> channels;
    bool wants_pause = false;
  };

  debug::Request breakpoints_request() const;
  void accept_process();
  void receive(debug::Channel& channel);
  bool read_output(unsigned stream);
  void take_signal();
  void note_exit(int status);

  Arguments arguments_;
  Streams streams_;
  std::optional<Target> target_;
  std::vector<debug::Breakpoint> breakpoints_;
  support::KeptDescriptor signals_;
  std::optional<Run> run_;
  // Others that have stopped wait, unheard, until this one runs again.
  debug::Channel* stopped_ = nullptr;
  std::deque<Event> events_;
};

}  // namespace clscope::cli
