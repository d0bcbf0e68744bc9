#include "cli/debug/dap_server.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "cli/debug/console.h"
#include "cli/debug/dap_stream.h"
#include "cli/debug/dap_views.h"
#include "results/json/writer.h"
#include "support/files.h"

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

// The command line, with what a launch request adds to it.
Arguments with_launch_request(const Arguments& own, Given given) {
  std::vector<std::string> words;
  for (const auto& [flag, values] : own.flags) {
    for (const std::string& value : values) {
      if (flag != "device" || given.device.empty())
        words.push_back("--" + flag + (value.empty() ? "" : "=" + value));
    }
  }
  if (!given.device.empty()) words.push_back("--device=" + given.device);
  if (given.machine) words.emplace_back("--machine");
  words.insert(words.end(), given.options.begin(), given.options.end());
  Arguments all = parse_arguments(
      *std::ranges::find(commands(), std::string_view("debug"), &Subcommand::name), words);
  all.words = own.words;
  all.program = own.program;
  if (given.program.empty()) return all;
  all.words.clear();
  all.program.clear();
  if (launch_file::is_launch_file(given.program)) {
    all.words = {given.program};
  } else {
    all.program = given.args;
    all.program.insert(all.program.begin(), given.program);
  }
  return all;
}

class Server {
 public:
  explicit Server(const Arguments& arguments) : arguments_(arguments) {}

  void run() {
    while (!is_over_) take(debuggee_.wait(STDIN_FILENO));
  }

 private:
  using Handler = std::function<UnknownJson(Server&, Given)>;

  template <class Method>
  static Handler viewing(Method method) {
    return [method](Server& server, Given given) {
      return json_of(std::invoke(method, server.views_, given));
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
        {"configurationDone",
         [](Server& server, Given) {
           server.is_configured_ = true;
           return server.start_if_ready();
         }},
        {"setBreakpoints", &Server::set_source_breakpoints},
        {"setFunctionBreakpoints", &Server::set_function_breakpoints},
        {"setExceptionBreakpoints", [](Server&, Given) { return UnknownJson(); }},
        {"dataBreakpointInfo", &Server::data_breakpoint_info},
        {"setDataBreakpoints", &Server::set_data_breakpoints},
        {"continue", moving(Verb::resume, Verb::resume)},
        {"next", moving(Verb::next, Verb::step_instruction)},
        {"stepIn", moving(Verb::step, Verb::step_instruction)},
        {"stepOut", moving(Verb::finish, Verb::finish)},
        {"stepBack", moving(Verb::reverse_next, Verb::reverse_instruction)},
        {"reverseContinue", moving(Verb::reverse_resume, Verb::reverse_resume)},
        {"pause",
         [](Server& server, Given) {
           server.debuggee_.pause();
           return UnknownJson();
         }},
        {"threads", [](Server& server, Given) { return json_of(server.views_.threads()); }},
        {"stackTrace", viewing(&Views::stack_trace)},
        {"scopes", viewing(&Views::scopes)},
        {"variables", viewing(&Views::variables)},
        {"source", viewing(&Views::source)},
        {"disassemble", viewing(&Views::disassemble)},
        {"evaluate", &Server::evaluate},
        {"exceptionInfo", &Server::exception_info},
        {"terminate", [](Server& server, Given) { return server.terminate(false); }},
        {"disconnect", [](Server& server, Given) { return server.terminate(true); }}};
    return all;
  }

  void read_requests() {
    is_over_ = !stream_.read_more();
    while (!is_over_) {
      std::optional<Request> request;
      try {
        request = stream_.next_request();
      } catch (const support::FileError& error) {
        say(std::string(error.what()) + "\n");
        continue;
      }
      if (!request) return;
      if (request->type == "request") answer(*request);
    }
  }

  // Events that a request causes follow its response.
  void answer(const Request& request) {
    UnknownJson body;
    try {
      const auto handler = handlers().find(request.command);
      if (handler == handlers().end())
        throw DebugError(fmt::format("clscope has no request '{}'.", request.command));
      body = handler->second(*this, Stream::arguments_of(request));
    } catch (const std::runtime_error& error) {
      afterwards_ = nullptr;
      return stream_.refuse(request, error.what());
    }
    stream_.respond(request, body.text.empty() ? UnknownJson{"{}"} : body);
    if (afterwards_) std::exchange(afterwards_, nullptr)();
  }

  void take(const Debuggee::Event& event) {
    switch (event.kind) {
      case Kind::input: return read_requests();
      case Kind::stopped:
        if (breakpoints_.count(*event.answer.stop) && !runs_freely_)
          return announce(*event.answer.stop);
        debuggee_.ask({.verb = Verb::resume});
        return;
      case Kind::note: return say(breakpoints_.take_note(event.answer));
      case Kind::output: return stream_.announce("output", json_of(Output{"stdout", event.text}));
      case Kind::error_output:
        return stream_.announce("output", json_of(Output{"stderr", event.text}));
      case Kind::exited:
        say(event.text);
        stream_.announce("exited", json_of(Exited{event.status}));
        return stream_.announce("terminated");
      default: is_over_ = true;
    }
  }

  void say(const std::string& text) {
    if (!text.empty()) stream_.announce("output", json_of(Output{"console", text}));
  }

  void announce(const debug::Stop& stop) {
    constexpr std::array kReasons = {"breakpoint", "step", "data breakpoint", "exception", "pause",
                                     "entry",      "goto"};
    views_.forget();
    stop_ = stop;
    Stopped stopped{kReasons.at(static_cast<std::size_t>(stop.reason)), stop.wave + 1};
    if (!stop.message.empty()) stopped.text = stop.message;
    if (stop.breakpoint != 0 && stop.breakpoint == entry_breakpoint_) {
      stopped.reason = "entry";
    } else if (stop.breakpoint != 0) {
      stopped.hitBreakpointIds = {stop.breakpoint};
    }
    say(stop.message.empty() ? "" : stop.message + "\n");
    stream_.announce("stopped", json_of(stopped));
  }

  UnknownJson initialize(Given given) {
    views_.first_line = given.linesStartAt1 ? 1 : 0;
    views_.first_column = given.columnsStartAt1 ? 1 : 0;
    afterwards_ = [this] { stream_.announce("initialized"); };
    return json_of(Capabilities());
  }

  UnknownJson launch(Given given) {
    if (is_launched_) throw DebugError("The program has already been launched.");
    if (!given.cwd.empty()) std::filesystem::current_path(given.cwd);
    const Arguments all = with_launch_request(arguments_, given);
    debuggee_.set_target(all);
    for (const std::string& text : all.all("break"))
      breakpoints_.add({parse_breakpoint(text), text});
    if (given.stopOnEntry) entry_breakpoint_ = breakpoints_.add({.is_temporary = true});
    runs_freely_ = given.noDebug;
    is_launched_ = true;
    return start_if_ready();
  }

  // Editors differ in whether the launch request comes before their breakpoints, or after them.
  UnknownJson start_if_ready() {
    if (!is_launched_ || !is_configured_ || debuggee_.is_alive()) return {};
    afterwards_ = [this] {
      try {
        debuggee_.start();
      } catch (const std::runtime_error& error) {
        take({Kind::exited, {}, std::string(error.what()) + "\n", kMistake});
      }
    };
    return {};
  }

  UnknownJson terminate(bool is_last) {
    if (debuggee_.is_alive()) afterwards_ = [this] { stream_.announce("terminated"); };
    debuggee_.kill();
    is_over_ = is_last;
    return {};
  }

  // Each request replaces one set of breakpoints. `add` gives the id of one, or throws.
  UnknownJson replace_set(const std::string& name, Given given,
                          const std::function<std::uint32_t(const WantedBreakpoint&)>& add) {
    const std::vector<std::uint32_t> earlier = std::exchange(sets_[name], {});
    Breakpoints made;
    for (const WantedBreakpoint& wanted : given.breakpoints) {
      try {
        made.breakpoints.push_back({sets_[name].emplace_back(add(wanted)), true});
        if (given.source.name || given.source.path) made.breakpoints.back().line = wanted.line;
      } catch (const std::runtime_error& error) {
        made.breakpoints.push_back({.message = error.what()});
      }
    }
    for (const std::uint32_t id : earlier) {
      if (breakpoints_.entries().contains(id) && std::ranges::count(sets_[name], id) == 0)
        breakpoints_.remove(id);
    }
    return json_of(made);
  }

  std::uint32_t add_breakpoint(debug::Breakpoint breakpoint, const std::string& condition) {
    if (!condition.empty()) {
      check_syntax(condition);
      breakpoint.condition = condition;
    }
    return breakpoints_.add({std::move(breakpoint)});
  }

  UnknownJson set_source_breakpoints(Given given) {
    const std::string file = given.source.path.value_or(given.source.name.value_or(""));
    debug::Breakpoint common = breakpoint_at(file, 0);
    if (given.source.sourceReference > 0) common.file_text = views_.source(given).content;
    return replace_set("source " + file, given, [&](const WantedBreakpoint& wanted) {
      const Number line = wanted.line + 1 - views_.first_line;
      if (line < 1 || line > INT32_MAX ||
          (!common.file_text.empty() && line > std::ranges::count(common.file_text, '\n') + 1))
        throw DebugError("The file has no such line.");
      common.line = line;
      return add_breakpoint(common, wanted.condition);
    });
  }

  UnknownJson set_function_breakpoints(Given given) {
    return replace_set("functions", given, [&](const WantedBreakpoint& wanted) {
      return add_breakpoint(parse_breakpoint(wanted.name), wanted.condition);
    });
  }

  UnknownJson data_breakpoint_info(Given given) {
    const std::string id = std::to_string(watchable_.size());
    const debug::Request& request = watchable_[id].first = views_.watch_for(given);
    return json_of(DataBreakpointInfo{id, request.expression});
  }

  // An editor sends them all again, and one that it already has keeps its place in memory.
  UnknownJson set_data_breakpoints(Given given) {
    return replace_set("data", given, [&](const WantedBreakpoint& wanted) {
      if (!watchable_.contains(wanted.dataId))
        throw DebugError("That variable is from another session.");
      auto& [request, id] = watchable_[wanted.dataId];
      return id = breakpoints_.entries().contains(id) ? id : breakpoints_.add_watch(request).first;
    });
  }

  // A thread is a wave, so a step follows the wave through both sides of a branch.
  UnknownJson move(Verb verb, Given given) {
    debug::Request request{.verb = verb, .follows_wave = true};
    if (verb != Verb::resume) request.wave = wave_of(given.threadId);
    const std::optional<debug::Stop> stop = debuggee_.ask(request).stop;
    views_.forget();
    if (stop) afterwards_ = [this, stop] { announce(*stop); };
    return verb == Verb::resume ? json_of(Continued()) : UnknownJson();
  }

  // What is no expression may be a command, such as `lanes x` or `item 70`.
  UnknownJson evaluate(Given given) {
    try {
      return json_of(views_.evaluate(given));
    } catch (const DebugError&) {
      if (given.context != "repl" || !Console::suits_editor(given.expression)) throw;
    }
    std::string output;
    Console console(debuggee_, breakpoints_, [&](std::string_view text) { output += text; });
    console.wave = views_.subject_of(given.frameId).wave;
    console.frame = views_.subject_of(given.frameId).frame;
    console.execute(given.expression);
    if (Console::moves(given.expression))
      afterwards_ = [this] { announce(*debuggee_.ask({.verb = Verb::status}).stop); };
    return json_of(Evaluated{output.substr(0, output.find_last_not_of('\n') + 1)});
  }

  UnknownJson exception_info(Given /*given*/) const {
    if (!debuggee_.is_stopped() || stop_.reason != Reason::error)
      throw DebugError("It has not stopped at a kernel error.");
    return json_of(ExceptionInfo{stop_.message.substr(0, stop_.message.find(':')), stop_.message});
  }

  const Arguments& arguments_;
  Stream stream_;
  Debuggee debuggee_{Debuggee::Streams::captured};
  BreakpointList breakpoints_{debuggee_};
  Views views_{debuggee_};
  std::function<void()> afterwards_;
  std::map<std::string, std::vector<std::uint32_t>> sets_;
  // By `dataId`: how to watch it, and its watchpoint if it has had one.
  std::map<std::string, std::pair<debug::Request, std::uint32_t>> watchable_;
  debug::Stop stop_;
  std::uint32_t entry_breakpoint_ = 0;
  bool is_launched_ = false;
  bool is_configured_ = false;
  bool runs_freely_ = false;
  bool is_over_ = false;
};

}  // namespace

void serve(const Arguments& arguments) { Server(arguments).run(); }

}  // namespace clscope::cli::dap
