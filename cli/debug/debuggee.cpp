#include "cli/debug/debuggee.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "report/text/text.h"

namespace clscope::cli {

using Kind = Debuggee::Event::Kind;

void Debuggee::set_target(const Arguments& arguments) {
  arguments_ = arguments;
  const Target fresh(arguments_);
  fresh.card_options({});
  target_.emplace(fresh);
}

void Debuggee::start() {
  kill();
  set_target(arguments_);
  Run& run = run_.emplace();
  try {
    run.listener = support::KeptDescriptor(debug::Channel::listen(run.folder.path()));
    runtime::OptionTexts options = target_->driver_options();
    options["mode"] = "fast";
    options["quiet"] = "1";
    support::ProcessSpec spec = target_->process({}, options, run.folder, /*saves_buffers=*/true);
    spec.environment[debug::kFolderVariable] = run.folder.path();
    spec.has_own_session = true;
    std::array<support::KeptDescriptor, 3> ends;
    if (streams_ != Streams::shared)
      ends[0] = support::KeptDescriptor(open("/dev/null", O_RDONLY | O_CLOEXEC));
    for (unsigned stream = 0; streams_ == Streams::captured && stream < 2; ++stream) {
      std::array<int, 2> pipe{};
      if (pipe2(pipe.data(), O_CLOEXEC) != 0)
        throw std::system_error(errno, std::generic_category());
      fcntl(pipe[0], F_SETFL, O_NONBLOCK);
      run.output.at(stream) = support::KeptDescriptor(pipe[0]);
      ends.at(stream + 1) = support::KeptDescriptor(pipe[1]);
    }
    std::ranges::transform(ends, spec.streams.begin(), &support::KeptDescriptor::get);
    run.process = start_process(spec);
  } catch (const std::exception&) {
    run_.reset();
    throw;
  }
  // start_process() has blocked the first four. With the last blocked, a closed output is an error
  // that ends the session in good order.
  sigset_t watched{};
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGCHLD, SIGPIPE}) sigaddset(&watched, signal);
  sigprocmask(SIG_BLOCK, &watched, nullptr);
  signals_ = support::KeptDescriptor(signalfd(-1, &watched, SFD_CLOEXEC));
}

void Debuggee::kill() {
  if (run_) {
    killpg(run_->process, SIGKILL);
    waitpid(run_->process, nullptr, 0);
  }
  run_.reset();
  stopped_ = nullptr;
  events_.clear();
}

debug::Request Debuggee::breakpoints_request() const {
  return {.verb = debug::Verb::set_breakpoints,
          .breakpoints = breakpoints_,
          .steps_machine_code = steps_machine_code()};
}

void Debuggee::set_breakpoints(std::vector<debug::Breakpoint> breakpoints) {
  breakpoints_ = std::move(breakpoints);
  if (!run_) return;
  for (debug::Channel& channel : run_->channels) channel.send(breakpoints_request());
}

void Debuggee::pause() {
  if (!run_ || is_stopped()) return;
  run_->wants_pause = true;
  for (debug::Channel& channel : run_->channels) channel.send({.verb = debug::Verb::pause});
}

debug::Answer Debuggee::ask(const debug::Request& request) {
  if (!is_stopped())
    throw debug::DebugError(run_ ? "No kernel is stopped."
                                 : "The program is not running. `run` starts it.");
  stopped_->send(request);
  for (;;) {
    std::optional<debug::Answer> answer = stopped_->receive_answer();
    if (!answer) {
      stopped_ = nullptr;
      throw debug::DebugError(
          "The process has ended. `continue` waits for the rest of the program.");
    }
    if (answer->kind == debug::Answer::Kind::note) {
      events_.push_back({Kind::note, std::move(*answer)});
      continue;
    }
    if (!answer->error.empty()) throw debug::DebugError(answer->error);
    if (request.verb <= debug::Verb::finish) stopped_ = nullptr;
    return std::move(*answer);
  }
}

bool Debuggee::has_code_for(const debug::Breakpoint& breakpoint) {
  return is_stopped() &&
         !ask({.verb = debug::Verb::check_breakpoint, .breakpoints = {breakpoint}}).places.empty();
}

void Debuggee::accept_process() {
  debug::Channel& channel =
      run_->channels.emplace_back(accept4(run_->listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  channel.send(breakpoints_request());
  if (run_->wants_pause) channel.send({.verb = debug::Verb::pause});
}

void Debuggee::receive(debug::Channel& channel) {
  std::optional<debug::Answer> answer = channel.receive_answer();
  if (!answer) return;
  if (answer->stop) {
    stopped_ = &channel;
    run_->wants_pause = false;
  }
  events_.push_back({answer->stop ? Kind::stopped : Kind::note, std::move(*answer)});
}

// False when there is no more for now.
bool Debuggee::read_output(unsigned stream) {
  std::string text(1 << 16, '\0');
  const ssize_t count = read(run_->output.at(stream).get(), text.data(), text.size());
  if (count == 0) run_->output.at(stream) = support::KeptDescriptor();
  if (count > 0)
    events_.push_back({stream == 0 ? Kind::output : Kind::error_output, {}, text.substr(0, count)});
  return count > 0;
}

void Debuggee::take_signal() {
  signalfd_siginfo signal{};
  std::ignore = read(signals_.get(), &signal, sizeof signal);
  int status = 0;
  if (signal.ssi_signo != SIGCHLD) {
    events_.push_back({signal.ssi_signo == SIGINT ? Kind::interrupt : Kind::termination});
  } else if (run_ && waitpid(run_->process, &status, WNOHANG) > 0) {
    note_exit(status);
  }
}

// Any process that the program leaves behind finds its socket closed, and runs on.
void Debuggee::note_exit(int status) {
  for (const unsigned stream : {0, 1}) {
    while (read_output(stream)) {
    }
  }
  for (debug::Channel& channel : run_->channels) {
    while (channel.is_open() && channel.is_readable()) receive(channel);
  }
  std::erase_if(events_, [](const Event& each) { return each.kind == Kind::stopped; });
  results::RunBuilder builder;
  collect_journals(run_->folder, builder);
  std::vector<results::Error> errors = builder.finish().errors;
  std::erase_if(errors, [](const results::Error& each) { return !each.work_item.empty(); });
  const bool was_killed = WIFSIGNALED(status);
  events_.push_back({Kind::exited,
                     {},
                     report::text_of(errors) +
                         (was_killed ? fmt::format("The program was ended by signal {} ({}).\n",
                                                   WTERMSIG(status), strsignal(WTERMSIG(status)))
                                     : fmt::format("The program has ended with status {}.\n",
                                                   WEXITSTATUS(status))),
                     was_killed ? 128 + WTERMSIG(status) : WEXITSTATUS(status)});
  run_.reset();
  stopped_ = nullptr;
}

Debuggee::Event Debuggee::wait(int input) {
  while (events_.empty()) {
    std::vector<pollfd> watched;
    std::vector<std::function<void()>> actions;
    const auto watch = [&](int descriptor, std::function<void()> action) {
      watched.push_back({descriptor, POLLIN, 0});
      actions.push_back(std::move(action));
    };
    watch(input, [&] { events_.push_back({Kind::input}); });
    watch(signals_.get(), [&] { take_signal(); });
    if (run_) {
      run_->channels.remove_if(
          [&](debug::Channel& each) { return &each != stopped_ && !each.is_open(); });
      for (const unsigned stream : {0, 1})
        watch(run_->output.at(stream).get(), [=, this] { read_output(stream); });
      watch(run_->listener.get(), [&] { accept_process(); });
      for (debug::Channel& channel : run_->channels)
        watch(is_stopped() ? -1 : channel.descriptor(), [&] { receive(channel); });
    }
    poll(watched.data(), watched.size(), -1);
    const auto ready =
        std::ranges::find_if(watched, [](const pollfd& each) { return each.revents != 0; });
    if (ready != watched.end()) actions[ready - watched.begin()]();
  }
  Event event = std::move(events_.front());
  events_.pop_front();
  return event;
}

}  // namespace clscope::cli
