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

// Exit statuses.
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
  std::vector<std::string> words;    // Those that are not options, such as a launch file.
  std::vector<std::string> program;  // What follows "--".
  // The options of a run that this command takes: from its flags, or else from the environment.
  runtime::OptionTexts options;
  runtime::Settings settings;  // The same, parsed.
};

struct Subcommand {
  const char* name;
  const char* usage;
  const char* summary;
  std::vector<runtime::Option> options;
  int (*run)(const Arguments&);
};

std::span<const Subcommand> commands();
// The one-letter form of a flag, or 0.
char letter_of(std::string_view flag);

Arguments parse_arguments(const Subcommand& command, std::vector<std::string> words);

std::string help_text(const Subcommand* command);  // Of all commands, for null.

}  // namespace clscope::cli
