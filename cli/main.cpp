#include <algorithm>
#include <cstdio>

#include "cli/arguments.h"
#include "cli/output.h"
#include "support/spelling.h"

namespace clscope::cli {
namespace {

int dispatch(const std::vector<std::string>& words) {
  if (words.empty()) {
    print_error(help_text(nullptr));
    return kMistake;
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "--version") {
    print(words[0] == "--version" ? "clscope " CLSCOPE_VERSION "\n" : help_text(nullptr));
    return 0;
  }
  std::vector<std::string> names;
  for (const Subcommand& command : commands()) {
    names.emplace_back(command.name);
    if (words[0] != command.name) continue;
    const Arguments arguments = parse_arguments(command, {words.begin() + 1, words.end()});
    if (!arguments.has("help")) return command.run(arguments);
    print(help_text(&command));
    return 0;
  }
  throw UsageError("'" + words[0] + "' is not a command." + support::suggestion(words[0], names) +
                   " 'clscope help' lists them.");
}

}  // namespace
}  // namespace clscope::cli

int main(int count, char** words) {
  try {
    return clscope::cli::dispatch({words + 1, words + count});
  } catch (const std::bad_alloc&) {
    std::fputs("clscope: the host has run out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "clscope: %s\n", error.what());
  }
  return clscope::cli::kMistake;
}
