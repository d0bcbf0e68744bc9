// The command line: the table of commands, from which parsing, help, the manual page and shell
// completion are derived.
#pragma once

#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "runtime/engine/settings.h"

namespace clscope::cli {

inline constexpr int kCheckFailed = 1;  // An expected result or a threshold was not met.
inline constexpr int kMistake = 2;      // In the command or its files.
inline constexpr int kKernelError = 3;

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Arguments {
  bool has(const std::string& flag) const { return flags.contains(flag); }
  std::vector<std::string> all(const std::string& flag) const;
  std::string one(const std::string& flag) const { return has(flag) ? flags.at(flag).back() : ""; }
  // Throws UsageError unless it is a number from `least` to `most`.
  double number(const std::string& flag, double least, double most) const;

  std::map<std::string, std::vector<std::string>> flags;  // A switch has one empty value.
  std::vector<std::string> words;
  std::vector<std::string> program;  // What follows "--".
  runtime::Settings settings;
};

struct Command {
  const char* name;
  const char* usage;
  const char* summary;
  std::vector<runtime::Option> options;
  int (*run)(const Arguments&);
};

std::span<const Command> commands();
// The one-letter form of a flag, or 0.
char letter_of(std::string_view flag);

// Options that have an environment variable are also put into the environment.
Arguments parse_arguments(const Command& command, std::vector<std::string> words);

std::string help_text(const Command* command);  // Of all commands, for null.
std::string manual_page();
std::string bash_completion();

}  // namespace clscope::cli
