#include "cli/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include "support/spelling.h"
#include "support/text.h"

namespace clscope::cli {
namespace {

namespace po = boost::program_options;

std::vector<po::option> parse(const Subcommand& command, const std::vector<std::string>& words) {
  po::options_description known;
  known.add_options()("help,h", "");
  for (const runtime::Option& option : command.options) {
    std::string names = option.flag;
    if (const char letter = letter_of(option.flag)) names += {',', letter};
    known.add_options()(names.c_str(), new po::untyped_value(option.value == nullptr), "");
  }
  try {
    const int style =
        po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    return po::command_line_parser(words).options(known).style(style).run().options;
  } catch (const po::unknown_option& error) {
    std::vector<std::string> names;
    names.reserve(command.options.size());
    for (const runtime::Option& option : command.options)
      names.push_back(std::string("--") + option.flag);
    throw UsageError(fmt::format(
        "'{}' is not an option of clscope {}.{} A program and its own options go after --.",
        error.get_option_name(), command.name,
        support::suggestion(error.get_option_name(), names)));
  } catch (const po::error& error) {
    throw UsageError(error.what());
  }
}

runtime::OptionTexts options_of_run(const Subcommand& command, const Arguments& arguments) {
  const runtime::OptionTexts inherited = runtime::options_in_environment();
  runtime::OptionTexts options;
  for (const runtime::Option& option : command.options) {
    if (option.variable == nullptr) continue;
    const std::string flag = option.flag;
    options[flag] = !arguments.has(flag)      ? inherited.at(flag)
                    : option.repeats          ? runtime::join_items(arguments.all(flag))
                    : option.value == nullptr ? "1"
                                              : arguments.one(flag);
  }
  return options;
}

}  // namespace

std::vector<std::string> Arguments::all(const std::string& flag) const {
  return has(flag) ? flags.at(flag) : std::vector<std::string>();
}

double Arguments::number(const std::string& flag, double least, double most) const {
  std::string text = one(flag);
  if (text.ends_with('%')) text.pop_back();
  const std::optional<double> value = support::parse_number(text);
  if (!value || *value < least || *value > most) {
    throw UsageError(fmt::format("--{} is '{}', but must be a number from {} to {}", flag,
                                 one(flag), least, most));
  }
  return *value;
}

Arguments parse_arguments(const Subcommand& command, std::vector<std::string> words) {
  Arguments arguments;
  if (const auto end = std::ranges::find(words, "--"); end != words.end()) {
    arguments.program.assign(end + 1, words.end());
    words.erase(end, words.end());
  }
  if (command.name == std::string_view("devices") && !words.empty() &&
      (words.back() == "--json" || words.back() == "--csv")) {
    words.emplace_back("-");
  }
  // These take values that look like options.
  for (std::size_t index = 0; index + 1 < words.size(); ++index) {
    const std::string& word = words[index];
    if ((word != "--vary" && word != "--options" && word != "--slurm-option") ||
        words[index + 1].empty())
      continue;
    words[index] += "=" + words[index + 1];
    words.erase(words.begin() + index + 1);
  }
  for (const po::option& given : parse(command, words)) {
    auto& values = given.string_key.empty() ? arguments.words : arguments.flags[given.string_key];
    values.push_back(given.value.empty() ? "" : given.value.front());
  }
  arguments.options = options_of_run(command, arguments);
  arguments.settings = runtime::parse_settings(arguments.options);
  return arguments;
}

}  // namespace clscope::cli
