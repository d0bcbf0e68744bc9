// Where the console's commands come from.
#pragma once

#include "cli/debug/console.h"

namespace clscope::cli {

// From standard input, until `quit` or its end. On a terminal there is line editing, history and
// completion.
void read_commands(Console& console);

// Each command is printed after a prompt, and a mistake names its line. `origin` is the file's
// name.
void run_script(Console& console, const std::string& text, const std::string& origin);

}  // namespace clscope::cli
