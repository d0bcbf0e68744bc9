// Moves a launch from stop to stop. One group runs at a time, and in it one wave at a time, each up
// to its next barrier. Groups in which nothing could stop are left out.
#pragma once

#include <chrono>
#include <list>

#include "runtime/debug/control/breakpoints.h"
#include "runtime/debug/control/client.h"
#include "runtime/debug/control/error_stops.h"
#include "runtime/debug/control/watch.h"

namespace clscope::runtime::debug {

// What outlives a launch.
struct Standing {
  Client client;
  ErrorStops errors;
  std::list<Watch> watches;
  double time_limit_s = 0;  // For each move. 0 is none.
};

// Why it has stopped.
struct Halt {
  Reason reason = Reason::step;
  std::uint32_t breakpoint = 0;
  std::string message;
};

class Session {
 public:
  // `expected` are errors that a run of the launch has made. Breakpoints up to the id `seen` have
  // had their turn in this launch.
  Session(DebuggedLaunch& launch, Standing& standing, std::vector<sim::KernelError> expected,
          std::uint32_t seen);
  // Ends the watchpoints that cannot outlast the launch.
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  unsigned wave() const { return wave_; }
  unsigned lane() const { return lane_; }

  // session.cpp: for resume, step, next and finish. Gives nothing when the launch has ended.
  std::optional<Halt> run(const Request& request);
  // history.cpp: for the verbs that move within a group's past, or to another work-item. Throws
  // DebugError, and then nothing has moved.
  Halt jump(const Request& request);
  // Takes up the wave and lane that a request names, without moving anything.
  void adopt_focus(const Request& request);

 private:
  // Where a step is to end.
  struct Goal {
    Verb verb = Verb::resume;
    ScopeId scope = 0;
    bool follows_wave = false;
  };
  using Rater = std::function<std::optional<double>(const Statement&)>;

  // session.cpp
  void arm();
  void prepare();
  void listen(Goal& goal, std::chrono::duration<double> spent);
  bool start_next_group();
  void enter_group();
  void end_watches();
  void focus_on(unsigned wave, Mask lanes);
  bool is_reached(const Goal& goal, const Statement& statement) const;
  std::optional<Halt> before_step(unsigned wave, const Goal& goal);
  std::optional<Halt> after_step(unsigned wave);
  std::optional<Halt> at_error(unsigned wave);
  std::optional<Halt> at_expected_error();
  std::string returned_value(const Statement& statement);
  std::string describe(const Watch& watch, const Watch::Write& write, unsigned wave) const;

  // history.cpp
  bool seek(unsigned wave, const Rater& rate, double enough, bool passes_barriers);
  Halt go_back(const Request& request);
  Halt go_to_last_write(const Request& request);
  Halt step_instruction(bool is_forwards);
  Halt choose(const Request& request);
  void forget_later_stops();

  DebuggedLaunch& launch_;
  GroupReplay& group_;
  Standing& standing_;
  Client& client_;
  std::vector<sim::KernelError> expected_;
  std::uint32_t seen_;

  std::optional<LaunchBreakpoints> breakpoints_;
  std::uint64_t version_ = 0;  // Of the client's list that they come from.
  std::vector<Watch*> watches_;

  bool is_in_group_ = false;
  bool cannot_end_ = false;  // It has stopped at a deadlock, or at the time limit.
  std::uint64_t next_group_ = 0;
  // By wave: its step from which on breakpoints have not been tried.
  std::vector<std::uint64_t> untried_;
  unsigned wave_ = 0;
  unsigned lane_ = 0;
  unsigned chosen_lane_ = 0;  // The focus returns to it whenever it is active.
};

}  // namespace clscope::runtime::debug
