#include "cli/debug/terminal.h"

#include <editline/readline.h>
#include <fmt/core.h>
#include <unistd.h>

#include <clocale>
#include <csignal>
#include <cstring>
#include <iostream>
#include <memory>

#include "cli/debug/wording.h"
#include "cli/output.h"
#include "support/text.h"

namespace clscope::cli {
namespace {

constexpr const char* kPrompt = "(clscope) ";

volatile std::sig_atomic_t caught_signal = 0;

// The read may not have begun yet, and libedit repeats one that is interrupted. So SIGALRM goes on
// interrupting it.
void take_signal(int signal) {
  constexpr useconds_t kInterval = 10'000;
  if (signal == SIGALRM) return;
  caught_signal = signal;
  ualarm(kInterval, kInterval);
}

// While it lives, these signals end a read. Otherwise the debuggee's wait takes them.
class InterruptibleRead {
 public:
  InterruptibleRead() {
    caught_signal = 0;
    sigset_t all{};
    struct sigaction action{};
    action.sa_handler = take_signal;
    for (std::size_t index = 0; index < kSignals.size(); ++index) {
      sigaction(kSignals[index], &action, &actions_[index]);
      sigaddset(&all, kSignals[index]);
    }
    sigprocmask(SIG_UNBLOCK, &all, &mask_);
  }
  ~InterruptibleRead() {
    ualarm(0, 0);
    sigprocmask(SIG_SETMASK, &mask_, nullptr);
    for (std::size_t index = 0; index < kSignals.size(); ++index)
      sigaction(kSignals[index], &actions_[index], nullptr);
  }
  InterruptibleRead(const InterruptibleRead&) = delete;
  InterruptibleRead& operator=(const InterruptibleRead&) = delete;

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP, SIGALRM};
  std::array<struct sigaction, kSignals.size()> actions_{};
  sigset_t mask_{};
};

// The library asks for one match after another, and frees each.
char* complete(const char* start, int earlier_matches) {
  for (const std::string& name : Console::names()) {
    if (name.starts_with(start) && earlier_matches-- == 0) return strdup(name.c_str());
  }
  return nullptr;
}

// Nothing at the end of the input. Ctrl-C gives up the line.
std::optional<std::string> edit_line() {
  for (;;) {
    const InterruptibleRead interruptible;
    const std::unique_ptr<char, decltype(&std::free)> line(readline(kPrompt), std::free);
    if (line) return line.get();
    print("\n");
    if (caught_signal != SIGINT) return std::nullopt;
  }
}

std::optional<std::string> read_line() {
  const InterruptibleRead interruptible;
  std::string line;
  return std::getline(std::cin, line) ? std::optional(line) : std::nullopt;
}

// False after a mistake.
bool try_command(Console& console, const std::string& line, const std::string& place) {
  try {
    console.execute(line);
    return true;
  } catch (const debug::DebugError& error) {
    print(printable_lines(place + error.what() + "\n"));
    return false;
  }
}

void echo_and_try(Console& console, const std::string& line, const std::string& place) {
  const std::string_view command = support::trimmed(line);
  if (command.empty() || command.starts_with('#')) return;
  print(kPrompt + support::printable(command) + "\n");
  try_command(console, line, place);
}

}  // namespace

void read_commands(Console& console) {
  const bool is_terminal = isatty(STDIN_FILENO) != 0;
  std::setlocale(LC_CTYPE, "");
  rl_completion_entry_function = complete;
  for (std::string repetition; !console.has_quit();) {
    const std::optional<std::string> line = is_terminal ? edit_line() : read_line();
    if (!line) return;
    if (!is_terminal) {
      echo_and_try(console, *line, "");
    } else if (support::trimmed(*line).empty()) {
      try_command(console, repetition, "");
    } else {
      add_history(line->c_str());
      repetition = try_command(console, *line, "") ? Console::repetition_of(*line) : "";
    }
  }
}

void run_script(Console& console, const std::string& text, const std::string& origin) {
  for (std::size_t number = 0; const std::string& line : support::split(text, '\n')) {
    ++number;
    if (!console.has_quit()) echo_and_try(console, line, fmt::format("{}:{}: ", origin, number));
  }
}

}  // namespace clscope::cli
