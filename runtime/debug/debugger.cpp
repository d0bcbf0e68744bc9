#include "runtime/debug/debugger.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/debug/inspection/inspector.h"
#include "sim/checks/check.h"

namespace clscope::runtime::debug {
namespace {

using sim::KernelError;

// Answers requests at a stop, until one lets the launch run. Nothing if the client has gone.
std::optional<Request> serve(DebuggedLaunch& launch, Session& session, Standing& standing) {
  Client& client = standing.client;
  while (std::optional<Request> request = client.wait()) {
    Answer answer;
    try {
      if (request->verb >= Verb::status) {
        answer = inspect(launch, session, standing, *request);
      } else {
        session.adopt_focus(*request);
        const std::vector<StackFrame> frames =
            frames_of(launch.source, launch.group.statement_of(session.wave(), session.lane()));
        if (request->frame >= frames.size()) throw DebugError("There is no such frame.");
        if (request->verb == Verb::finish && request->frame + 1 == frames.size())
          throw DebugError("The kernel has no caller to finish into. `continue` runs on.");
        if (request->verb > Verb::finish)
          answer.stop = describe_stop(launch, session, client, session.jump(*request));
      }
    } catch (const std::exception& error) {
      answer = {.error = error.what()};
    }
    client.send(answer);
    if (request->verb <= Verb::finish && answer.error.empty()) return request;
  }
  return std::nullopt;
}

}  // namespace

struct Debugger::State {
  std::vector<KernelError> new_among(std::vector<KernelError> errors) const {
    std::erase_if(errors, [&](const KernelError& each) { return !standing.errors.is_new(each); });
    return errors;
  }

  bool may_stop(const Subject& subject) const {
    const auto applies = [&](const Breakpoint& breakpoint) {
      return may_apply(breakpoint, subject) ||
             std::ranges::any_of(standing.watches, [&](const Watch& watch) {
               return watch.id == breakpoint.id && watch.is_reached_by(subject.launch);
             });
    };
    return standing.client.wants_pause || std::ranges::any_of(standing.client.breakpoints, applies);
  }

  void run_session(const Job& job, const Subject& subject, const std::vector<KernelError>& expected,
                   std::uint32_t seen) {
    Client& client = standing.client;
    DebuggedLaunch launch(subject, job.build());
    Session session(launch, standing, expected, seen);
    const std::string& name = subject.kernel().name;
    try {
      if (client.steps_machine_code) launch.step_machine_code();
    } catch (const sim::StepError& error) {
      client.note(fmt::format("Only the source of '{}' can be stepped: {}.", name, error.what()));
    }
    for (std::optional<Request> request = Request{.verb = Verb::resume}; request;
         request = serve(launch, session, standing)) {
      const std::optional<Halt> halt = session.run(*request);
      if (!halt) break;
      if (!launch.lost_variables().empty()) {
        client.note(
            fmt::format("The optimiser has removed or rewritten {}, so in the debugger each launch "
                        "starts with the first value.",
                        fmt::join(launch.lost_variables(), ", ")));
      }
      client.send(
          {.kind = Answer::Kind::stopped, .stop = describe_stop(launch, session, client, *halt)});
    }
  }

  // Whatever goes wrong in the debugger, the program goes on.
  void debug(const Job& job, const Subject& subject, const std::vector<KernelError>& expected,
             std::uint32_t seen) {
    try {
      run_session(job, subject, expected, seen);
    } catch (const std::exception& error) {
      standing.client.note(
          fmt::format("Kernel '{}' cannot be debugged: {}", subject.kernel().name, error.what()));
    }
    tell_of(expected, subject);
  }

  // For errors at which it did not stop.
  void tell_of(const std::vector<KernelError>& errors, const Subject& subject) {
    for (const KernelError& error : new_among(errors)) {
      if (error.kind == sim::ErrorKind::stopped) continue;
      standing.errors.mark_shown(error);
      standing.client.note(fmt::format(
          "Launch {} of '{}' makes an error at line {}, where the debugger did not stop: {}",
          subject.number, error.kernel, error.line, error.message));
    }
  }

  Standing standing;
  sim::UndoLog undo;
};

std::shared_ptr<SourceProgram> load_for_debugger(program::Program program,
                                                 const program::BuildRequest& request) {
  return std::make_shared<SourceProgram>(std::move(program), request);
}

Debugger::Debugger(const std::string& folder, double time_limit_s,
                   std::function<bool(const KernelError&)> is_suppressed)
    : state_(new State{{Client(folder), ErrorStops(std::move(is_suppressed)), {}, time_limit_s},
                       sim::UndoLog()}) {}

Debugger::~Debugger() = default;

bool Debugger::wants_pause() {
  state_->standing.client.poll();
  return state_->standing.client.wants_pause;
}

sim::ExecutionResult Debugger::run(const Job& job) {
  State& state = *state_;
  Client& client = state.standing.client;
  client.poll();
  if (!client.is_there()) return job.execute(job.launch);
  const Subject subject{job.launch, job.number, job.resident_groups, job.lds_banks};
  if (sim::may_talk_to_host(job.launch, subject.kernel())) {
    if (state.may_stop(subject))
      client.note("Kernel '" + subject.kernel().name +
                  "' is not debugged: it may be exchanging data with the running host, so it "
                  "cannot be run twice.");
    client.wants_pause = false;
    sim::ExecutionResult result = job.execute(job.launch);
    state.tell_of(result.errors, subject);
    return result;
  }

  sim::Launch launch = job.launch;
  launch.undo = &state.undo;
  std::vector<KernelError> errors = state.new_among(job.found_by_check);
  std::uint32_t seen = 0;
  for (bool is_first = true;; is_first = false) {
    if (!errors.empty() || (is_first && state.may_stop(subject))) {
      state.debug(job, subject, errors, seen);
      for (const Breakpoint& breakpoint : client.breakpoints) seen = std::max(seen, breakpoint.id);
      client.wants_pause = false;
    }
    state.undo.cover(launch, {variables_of(*launch.program)});
    sim::ExecutionResult result = job.execute(launch);
    // A launch that is paused again, and at the same line, is no repeat of an error.
    errors = client.wants_pause ? result.errors : state.new_among(result.errors);
    if (!client.wants_pause && !is_first)
      std::erase_if(errors,
                    [](const KernelError& each) { return each.kind == sim::ErrorKind::stopped; });
    if (errors.empty() || !client.is_there()) return result;
    state.undo.restore();
  }
}

}  // namespace clscope::runtime::debug
