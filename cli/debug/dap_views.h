// What an editor sees of a stopped kernel: waves as threads, their frames, and variables that open
// into their lanes. The numbers that it hands out hold until the kernel moves.
#pragma once

#include "cli/debug/dap_messages.h"
#include "cli/debug/debuggee.h"

namespace clscope::cli::dap {

class Views {
 public:
  explicit Views(Debuggee& debuggee) : debuggee_(debuggee) {}

  void forget() { handles_.clear(); }

  // If the threads that the editor last fetched are not this stop's, as in another work-group, they
  // end and the new ones start. Otherwise nvim-dap would keep their names.
  std::vector<ThreadChange> take_thread_changes(const debug::Stop& stop);

  // Each throws DebugError.
  Threads threads();
  StackTrace stack_trace(const RequestArguments& arguments);
  Scopes scopes(const RequestArguments& arguments);
  Variables variables(const RequestArguments& arguments);
  Evaluated evaluate(const RequestArguments& arguments);
  SourceText source(const RequestArguments& arguments) const;
  Instructions disassemble(const RequestArguments& arguments);

  // The wave, lane and frame that a frame's id or a variable's reference stands for.
  debug::Request subject_of(Maybe<Number> handle) const;
  // What to watch, for a variable of that name under the reference, or for an expression.
  debug::Request watch_for(const RequestArguments& arguments);

  // What the editor counts from.
  Number first_line = 1;
  Number first_column = 1;
  bool shows_types = false;

 private:
  debug::Answer ask(const debug::Request& request);
  std::vector<debug::Row> rows_of(debug::Request subject, const RequestArguments& arguments);
  Number handle_for(debug::Request request);
  Variable variable_of(const debug::Row& row, debug::Request subject, bool has_lanes);
  std::pair<Source, Number> locate(const debug::Place& place, const debug::Request& subject);

  Debuggee& debuggee_;
  std::vector<debug::Request> handles_;  // What fetches each one's rows.
  std::string listed_group_;             // Whose waves the editor last fetched.
  Number listed_threads_ = 0;
  std::vector<std::string> texts_;  // Of the sources that are in no file.
};

// Of a thread's id. Throws DebugError.
std::uint32_t wave_of(Number thread);
// Throws DebugError unless a kernel is stopped.
void require_stop(const Debuggee& debuggee);

}  // namespace clscope::cli::dap
