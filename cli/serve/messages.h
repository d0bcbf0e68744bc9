// What the playground's page and its server say to each other. They are built together, so none of
// this is an interface for others. cli/serve/page/server.js has the same types.
#pragma once

#include "results/device.h"

namespace clscope::cli::serve {

using results::Strings;
using results::UnknownJson;

// clang-format off
CLSCOPE_RECORD(CardName,
  (std::string, product, "As it was sold."),
  (std::string, architecture, "By which the list is grouped."))

CLSCOPE_RECORD(KeyHelp,
  (std::string, name, "As --set takes it."),
  (std::string, unit, "Empty for counts, switches and text."),
  (std::string, meaning, "A phrase."))

CLSCOPE_RECORD(OpenedLaunch,
  (std::string, name, "Of its file, with no folder."),
  (UnknownJson, tree, "As launch_tree() gives it."))

CLSCOPE_RECORD(Start,
  (std::string, folder, "The one that is served."),
  (OpenedLaunch, launch, "The one on the command line, or else an example."),
  (Strings, chosen_cards, "From --device."),
  (std::string, default_card, "For a launch file that names none."),
  (std::vector<CardName>, cards, "The catalogue."),
  (std::vector<KeyHelp>, keys, "Those that change a simulated result."),
  (results::Named<std::string>, lessons, "Their Markdown, by the names of their files."),
  (std::vector<OpenedLaunch>, examples, "The course's launch files."))

// Each kind of request uses some of these.
CLSCOPE_RECORD(Job,
  (std::string, name, "Of the launch file."),
  (std::optional<std::string>, launch, "Its text. To open one of the served folder, there is none."),
  (std::string, card, "A product, or a device file in the served folder."),
  (Strings, settings, "Of the card's keys, as KEY=VALUE."),
  (bool, trials, "Try the findings' cures."),
  (bool, check, "As --check."),
  (Strings, commands, "For the debugger."),
  (bool, machine, "As the debugger's --machine."))

CLSCOPE_RECORD(Outcome,
  (std::string, output, "What the kernel, or the debugger, printed."),
  (std::string, log, "The build log, and clscope's messages."),
  (std::string, stopped, "If the run did not end by itself, why."),
  (std::optional<UnknownJson>, results, "The run, as the report draws it."))
// clang-format on

}  // namespace clscope::cli::serve
