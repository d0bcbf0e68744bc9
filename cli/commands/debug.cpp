// clscope debug
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/debug/dap_server.h"
#include "cli/debug/terminal.h"
#include "cli/output.h"
#include "support/files.h"

namespace clscope::cli {

int debug_target(const Arguments& arguments) {
  constexpr std::size_t kMostScriptBytes = std::size_t{16} << 20;
  if (arguments.has("dap")) {
    if (arguments.has("commands"))
      throw UsageError("--dap takes its commands from an editor, and not from --commands");
    dap::serve(arguments);
    return 0;
  }
  const std::string path = arguments.one("commands");
  const std::string script =
      arguments.has("commands") ? support::read_text(path, kMostScriptBytes) : "";
  // The program must not read the commands.
  const bool shares_input = arguments.has("commands") || isatty(STDIN_FILENO) != 0;
  Debuggee debuggee(shares_input ? Debuggee::Streams::shared : Debuggee::Streams::no_input);
  debuggee.set_target(arguments);
  BreakpointList breakpoints(debuggee);
  Console console(debuggee, breakpoints, print);
  for (const std::string& place : arguments.all("break")) console.execute("break " + place);
  if (arguments.has("commands")) {
    run_script(console, script, path);
  } else {
    if (isatty(STDIN_FILENO) != 0)
      print("`run` starts the program, and `help` lists the commands.\n");
    read_commands(console);
  }
  return console.target_failed() ? kMistake : 0;
}

}  // namespace clscope::cli
