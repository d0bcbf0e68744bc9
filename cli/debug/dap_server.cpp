#include "cli/debug/dap_server.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "cli/debug/console.h"
#include "cli/debug/dap_breakpoints.h"
#include "cli/debug/dap_launch.h"
#include "cli/debug/dap_stream.h"
#include "results/json/writer.h"
#include "support/text.h"

namespace clscope::cli::dap {
namespace {

using debug::DebugError;
using debug::Reason;
using debug::Verb;
using Kind = Debuggee::Event::Kind;
using Given = const RequestArguments&;

template <class Body>
UnknownJson json_of(const Body& body) {
  return {results::JsonWriter::text(body)};
}

const char* name_of(Reason reason) {
  switch (reason) {
    case Reason::breakpoint: return "breakpoint";
    case Reason::watch: return "data breakpoint";
    case Reason::error: return "exception";
    case Reason::pause: return "pause";
    case Reason::start_of_group: return "entry";
    case Reason::choice: return "goto";
    default: return "step";
  }
}

// How much of the text is whole UTF-8 characters. The rest of the last may be still to come.
std::size_t whole_characters(std::string_view text) {
  for (std::size_t tail = 1; tail <= std::min<std::size_t>(text.size(), 3); ++tail) {
    const std::size_t start = text.size() - tail;
    if (static_cast<unsigned char>(text[start]) >= 0xc0)
      return support::utf8_length(text.substr(start)) == 0 ? start : text.size();
  }
  return text.size();
}

class Server {
 public:
  explicit Server(const Arguments& arguments) : arguments_(arguments) {}

  void run() {
    while (!is_over_) attempt([this] { take(debuggee_.wait(STDIN_FILENO)); });
  }

 private:
  using Handler = std::function<UnknownJson(Server&, Given)>;

  // A step that is under way, and where it began.
  struct Step {
    Verb verb = Verb::step;
    debug::Stop from;
    std::size_t depth = 0;
  };

  template <class Part, class Method>
  static Handler by(Part part, Method method) {
    return [=](Server& server, Given given) {
      return json_of(std::invoke(method, server.*part, given));
    };
  }
  static Handler moving(Verb by_line, Verb by_instruction) {
    return [=](Server& server, Given given) {
      const bool is_fine =
          given.granularity == "instruction" && server.debuggee_.steps_machine_code();
      return server.move(is_fine ? by_instruction : by_line, given);
    };
  }

  static const std::map<std::string, Handler>& handlers() {
    static const std::map<std::string, Handler> all = {
        {"initialize", &Server::initialize},
        {"launch", &Server::launch},
        {"configurationDone", &Server::finish_configuration},
        {"disconnect", &Server::disconnect},
        {"setBreakpoints", by(&Server::sets_, &BreakpointSets::set_in_source)},
        {"setFunctionBreakpoints", by(&Server::sets_, &BreakpointSets::set_on_functions)},
        {"setDataBreakpoints", by(&Server::sets_, &BreakpointSets::set_on_data)},
        {"dataBreakpointInfo", by(&Server::sets_, &BreakpointSets::data_info)},
        {"setExceptionBreakpoints", [](Server&, Given) { return UnknownJson(); }},
        {"continue", moving(Verb::resume, Verb::resume)},
        {"next", moving(Verb::next, Verb::step_instruction)},
        {"stepIn", moving(Verb::step, Verb::step_instruction)},
        {"stepOut", moving(Verb::finish, Verb::finish)},
        {"stepBack", moving(Verb::reverse_next, Verb::reverse_instruction)},
        {"reverseContinue", moving(Verb::reverse_resume, Verb::reverse_resume)},
        {"pause", &Server::pause},
        {"threads", [](Server& server, Given) { return json_of(server.views_.threads()); }},
        {"stackTrace", by(&Server::views_, &Views::stack_trace)},
        {"scopes", by(&Server::views_, &Views::scopes)},
        {"variables", by(&Server::views_, &Views::variables)},
        {"source", by(&Server::views_, &Views::source)},
        {"disassemble", by(&Server::views_, &Views::disassemble)},
        {"evaluate", &Server::evaluate},
        {"exceptionInfo", &Server::exception_info}};
    return all;
  }

  // A process may end at a stop. The session goes on to the end of the whole program.
  void attempt(const std::function<void()>& action) {
    try {
      action();
    } catch (const DebugError& error) {
      say(error.what());
    }
  }

  void read_requests() {
    is_over_ = !stream_.read_more();
    while (!is_over_) {
      const std::optional<Request> request = stream_.next_request();
      if (!request) return;
      answer(*request);
    }
  }

  // Events that a request causes follow its response.
  void answer(const Request& request) {
    UnknownJson body;
    std::optional<std::string> refusal;
    try {
      const auto handler = handlers().find(request.command);
      if (handler == handlers().end())
        throw DebugError(fmt::format("clscope has no request '{}'.", request.command));
      body = handler->second(*this, Stream::arguments_of(request));
    } catch (const std::runtime_error& error) {
      refusal = error.what();
    }
    if (refusal) {
      stream_.refuse(request, *refusal);
    } else {
      stream_.respond(request, body.text.empty() ? UnknownJson{"{}"} : body);
    }
    if (const auto action = std::exchange(afterwards_, nullptr)) attempt(action);
  }

  void take(const Debuggee::Event& event) {
    switch (event.kind) {
      case Kind::input: return read_requests();
      case Kind::stopped: return take_stop(*event.answer.stop);
      case Kind::note:
        say(breakpoints_.take_note(event.answer));
        for (const BreakpointChange& change : sets_.take_changes())
          stream_.announce("breakpoint", json_of(change));
        return;
      case Kind::output: return pass_on("stdout", event.text);
      case Kind::error_output: return pass_on("stderr", event.text);
      case Kind::exited:
        for (auto& [category, rest] : unsent_) stream_.output(category, std::exchange(rest, ""));
        say(event.text);
        stream_.announce("exited", json_of(Exited{event.status}));
        return stream_.announce("terminated");
      default: is_over_ = true;
    }
  }

  void say(const std::string& text) {
    stream_.output("console", text.empty() || text.ends_with('\n') ? text : text + "\n");
  }

  void pass_on(const std::string& category, const std::string& text) {
    std::string& unsent = unsent_[category] += text;
    const std::size_t size = whole_characters(unsent);
    stream_.output(category, unsent.substr(0, size));
    unsent.erase(0, size);
  }

  void take_stop(debug::Stop stop) {
    const bool is_hit = !runs_freely_ && breakpoints_.count(stop);
    if (is_hit || runs_freely_) say(stop.message);
    if (is_hit) return announce(stop);
    // A hit that is passed over must not turn a step into a run, or end it inside a call.
    debug::Request request{.verb = Verb::resume, .follows_wave = true};
    const auto wave = [](const debug::Stop& each) {
      return std::tie(each.launch, each.group, each.wave);
    };
    if (step_ && wave(step_->from) == wave(stop)) {
      const std::size_t depth = debuggee_.ask({.verb = Verb::frames}).places.size();
      if (step_->verb == Verb::step || depth < step_->depth ||
          (step_->verb == Verb::next && depth == step_->depth)) {
        stop.reason = Reason::step;
        stop.breakpoint = 0;
        return announce(stop);
      }
      request.verb = step_->verb;
      request.frame = depth - step_->depth;
    }
    debuggee_.ask(request);
  }

  void announce(const debug::Stop& stop) {
    views_.forget();
    step_.reset();
    stop_ = stop;
    if (stop.place.path.empty()) sets_.offer_files(files_);
    for (const ThreadChange& change : views_.take_thread_changes(stop))
      stream_.announce("thread", json_of(change));
    Stopped stopped{name_of(stop.reason), stop.wave + 1};
    if (!stop.message.empty()) stopped.text = stop.message;
    if (stop.breakpoint != 0 && stop.breakpoint == entry_breakpoint_) {
      stopped.reason = "entry";
    } else if (stop.breakpoint != 0) {
      if (sets_.is_on_function(stop.breakpoint)) stopped.reason = "function breakpoint";
      stopped.hitBreakpointIds = std::vector<Number>{stop.breakpoint};
    }
    stream_.announce("stopped", json_of(stopped));
  }

  UnknownJson initialize(Given given) {
    if (is_initialized_) throw DebugError("The session has already been initialized.");
    if (given.pathFormat != "path") throw DebugError("clscope names files by path, not by URI.");
    is_initialized_ = true;
    views_.first_line = given.linesStartAt1 ? 1 : 0;
    views_.first_column = given.columnsStartAt1 ? 1 : 0;
    views_.shows_types = given.supportsVariableType;
    afterwards_ = [this] { stream_.announce("initialized"); };
    return json_of(Capabilities());
  }

  UnknownJson launch(Given given) {
    if (is_launched_) throw DebugError("The program has already been launched.");
    const Arguments all = adopt_launch_request(arguments_, given);
    debuggee_.set_target(all);
    files_ = text_files_in(all);
    std::vector<BreakpointList::Entry> entries;
    for (const std::string& text : all.all("break"))
      entries.push_back({parse_breakpoint(text), text});
    for (const BreakpointList::Entry& entry : entries) breakpoints_.add(entry);
    if (given.stopOnEntry) entry_breakpoint_ = breakpoints_.add({.is_temporary = true});
    runs_freely_ = given.noDebug;
    is_launched_ = true;
    if (is_configured_) afterwards_ = [this] { start(); };
    return {};
  }

  // Editors differ in whether the launch request comes before their breakpoints, or after them.
  UnknownJson finish_configuration(Given /*given*/) {
    if (!std::exchange(is_configured_, true) && is_launched_) afterwards_ = [this] { start(); };
    return {};
  }

  void start() {
    if (runs_freely_) debuggee_.set_breakpoints({});
    try {
      debuggee_.start();
    } catch (const std::runtime_error& error) {
      return take({Kind::exited, {}, error.what(), kMistake});
    }
    // nvim-dap pauses only a thread that it has been told of.
    stream_.announce("thread", json_of(ThreadChange{"started", views_.threads().threads.at(0).id}));
  }

  UnknownJson disconnect(Given /*given*/) {
    if (debuggee_.is_alive()) afterwards_ = [this] { stream_.announce("terminated"); };
    debuggee_.kill();
    is_over_ = true;
    return {};
  }

  UnknownJson pause(Given /*given*/) {
    if (!debuggee_.is_alive()) throw DebugError("The program is not running.");
    debuggee_.pause();
    return {};
  }

  // A thread is a wave, so a step follows the wave through both sides of a branch.
  UnknownJson move(Verb verb, Given given) {
    require_stop(debuggee_);
    // nvim-dap takes a thread for running once it has asked, even if the answer is no.
    afterwards_ = [this] {
      if (debuggee_.is_stopped()) announce(stop_);
    };
    debug::Request request{.verb = verb, .follows_wave = true};
    if (verb != Verb::resume) request.wave = wave_of(given.threadId);
    if (verb == Verb::step || verb == Verb::next || verb == Verb::finish) {
      step_ = {verb, *debuggee_.ask({.verb = Verb::status, .wave = request.wave}).stop,
               debuggee_.ask({.verb = Verb::frames, .wave = request.wave}).places.size()};
    }
    if (const std::optional<debug::Stop> stop = debuggee_.ask(request).stop) {
      afterwards_ = [this, stop] {
        say(stop->message);
        announce(*stop);
      };
    }
    views_.forget();
    return verb == Verb::resume ? json_of(Continued()) : UnknownJson();
  }

  // What is no expression may be a command, such as `lanes x` or `item 70`.
  UnknownJson evaluate(Given given) {
    const std::string line(support::trimmed(given.expression));
    const std::string word = line.substr(0, line.find_first_of(" /"));
    try {
      return json_of(views_.evaluate(given));
    } catch (const DebugError&) {
      if (given.context != "repl" || std::ranges::count(Console::names(), word) == 0) throw;
    }
    if (!Console::suits_editor(line))
      throw DebugError(fmt::format("`{}` is left to the editor's own controls.", word));
    if (word != "help") require_stop(debuggee_);
    std::string output;
    Console console(debuggee_, breakpoints_, [&](std::string_view text) { output += text; });
    if (debuggee_.is_stopped()) {
      console.wave = views_.subject_of(given.frameId).wave;
      console.frame = views_.subject_of(given.frameId).frame;
    }
    // Even one that fails may have moved, as `stepi 50` can.
    if (Console::moves(line)) afterwards_ = [this] { announce_jump(); };
    console.execute(line);
    return json_of(Evaluated{output.substr(0, output.find_last_not_of('\n') + 1)});
  }

  // Without the first event, nvim-dap would take the stop for a second thread's, and resume it.
  void announce_jump() {
    debug::Stop stop = *debuggee_.ask({.verb = Verb::status}).stop;
    stop.reason = Reason::choice;
    stream_.announce("continued", json_of(Continued{stop_.wave + 1}));
    announce(stop);
  }

  UnknownJson exception_info(Given /*given*/) const {
    if (!debuggee_.is_stopped() || stop_.reason != Reason::error)
      throw DebugError("It has not stopped at a kernel error.");
    return json_of(ExceptionInfo{"Kernel error", stop_.message});
  }

  const Arguments& arguments_;
  Stream stream_;
  Debuggee debuggee_{Debuggee::Streams::captured};
  BreakpointList breakpoints_{debuggee_};
  Views views_{debuggee_};
  BreakpointSets sets_{debuggee_, breakpoints_, views_};
  std::function<void()> afterwards_;
  std::map<std::string, std::string> unsent_;  // The program's output, by category.
  std::vector<debug::Breakpoint> files_;
  debug::Stop stop_;
  std::optional<Step> step_;
  std::uint32_t entry_breakpoint_ = 0;
  bool is_initialized_ = false;
  bool is_launched_ = false;
  bool is_configured_ = false;
  bool runs_freely_ = false;
  bool is_over_ = false;
};

}  // namespace

void serve(const Arguments& arguments) { Server(arguments).run(); }

}  // namespace clscope::cli::dap
