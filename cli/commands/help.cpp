// Help, the manual page and shell completion.
#include <fmt/core.h>

#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/output.h"
#include "report/text/table.h"

namespace clscope::cli {
namespace {

constexpr const char* kPurpose = "run OpenCL programs on simulated AMD GPUs";
constexpr const char* kStatuses =
    "0: success. 1: an expected result or a threshold was not met. 2: a mistake in the command or "
    "its files. 3: a kernel error. A program that fails keeps its own status.";

std::string spelling(const runtime::Option& option) {
  const char letter = letter_of(option.flag);
  return fmt::format("{}--{}{}{}", letter != 0 ? fmt::format("-{}, ", letter) : "", option.flag,
                     option.value != nullptr ? " " : "",
                     option.value != nullptr ? option.value : "");
}

std::string meaning(const runtime::Option& option) {
  return std::string(option.help) + (option.repeats ? "; repeatable" : "");
}

std::string roff(std::string_view text) {
  std::string out;
  for (const char each : text) out += each == '-' ? "\\-" : std::string(1, each);
  return out;
}

std::string manual_page() {
  std::string page =
      fmt::format(".TH CLSCOPE 1 \"\" \"clscope {}\"\n.SH NAME\nclscope \\- {}\n.SH SYNOPSIS\n",
                  CLSCOPE_VERSION, kPurpose);
  for (const Subcommand& command : commands()) {
    page += fmt::format(".B clscope {}\n{}\n.br\n", command.name, roff(command.usage));
  }
  page += ".SH COMMANDS\n";
  for (const Subcommand& command : commands()) {
    page += fmt::format(".SS {}\n{}.\n", command.name, command.summary);
    for (const runtime::Option& option : command.options) {
      page += fmt::format(".TP\n.B {}\n{}\n", roff(spelling(option)), roff(meaning(option)));
    }
  }
  page += ".SH ENVIRONMENT\nThe driver reads these. Semicolons separate the items of a list.\n";
  for (const runtime::Option& option : runtime::kOptions) {
    page += fmt::format(".TP\n.B {}\nas \\-\\-{}\n", option.variable, roff(option.flag));
  }
  return page + ".SH EXIT STATUS\n" + kStatuses + "\n";
}

std::string bash_completion() {
  std::string names;
  std::string cases;
  for (const Subcommand& command : commands()) {
    names += std::string(" ") + command.name;
    cases += fmt::format("    {}) words='--help", command.name);
    for (const runtime::Option& option : command.options) cases += std::string(" --") + option.flag;
    cases += "' ;;\n";
  }
  return R"bash(_clscope() {
  local word=${COMP_WORDS[COMP_CWORD]} words=
  case ${COMP_WORDS[1]} in
)bash" + cases +
         R"bash(  esac
  [[ $word == -* ]] || words=
  case ${COMP_WORDS[COMP_CWORD - 1]} in
    -d | --device) words=$("$1" devices --csv | sed '1d; s/,.*//; s/^Radeon //; s/[^A-Za-z0-9]//g' | tr A-Z a-z) ;;
    --set | --vary | --variant) words=$("$1" keys | sed -n 's/^| `\([^`]*\)`.*/\1/p') ;;
    --mode) words='timed fast estimate' ;;
  esac
  ((COMP_CWORD > 1)) || words=')bash" +
         names + R"bash('
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _clscope clscope
)bash";
}

}  // namespace

std::string help_text(const Subcommand* command) {
  report::Table table({"", ""});
  if (command == nullptr) {
    for (const Subcommand& each : commands()) table.add({each.name, each.summary});
    return fmt::format(
        "clscope: {}\n\nUsage: clscope COMMAND [OPTIONS]\n\n{}\n"
        "For example: clscope run -d \"Radeon HD 5870\" -- ./program\n"
        "'clscope help COMMAND' lists a command's options.\n",
        kPurpose, table.text());
  }
  for (const runtime::Option& option : command->options)
    table.add({spelling(option), meaning(option)});
  return fmt::format("Usage: clscope {} {}\n\n{}.\n\n{}", command->name, command->usage,
                     command->summary, table.text());
}

int help(const Arguments& arguments) {
  const std::string name = arguments.words.empty() ? "" : arguments.words.front();
  const auto found = std::ranges::find(commands(), name, &Subcommand::name);
  if (!name.empty() && found == commands().end())
    throw UsageError("'" + name + "' is not a command");
  print(arguments.has("manual")       ? manual_page()
        : arguments.has("completion") ? bash_completion()
                                      : help_text(name.empty() ? nullptr : &*found));
  return 0;
}

}  // namespace clscope::cli
