// clscope compare
#include <fmt/core.h>

#include <algorithm>

#include "arch/catalogue.h"
#include "cli/commands/commands.h"
#include "cli/output.h"
#include "cli/studies/batch.h"
#include "cli/studies/thresholds.h"
#include "results/json/reader.h"
#include "support/text.h"

namespace clscope::cli {
namespace {

using results::Run;

std::vector<Run> saved_runs(const Arguments& arguments) {
  check_outputs(arguments);
  std::vector<Run> runs;
  for (const std::string& path : arguments.words) {
    results::Document saved = results::read_document(path);
    Run* run = std::get_if<Run>(&saved);
    if (run == nullptr) throw UsageError(path + " does not hold the results of clscope run");
    abridge(*run);
    run->label = path;
    runs.push_back(std::move(*run));
  }
  return runs;
}

Changes read_variant(const std::string& text, const Target& target) {
  Changes changes;
  for (const std::string& setting : support::split(text, ',')) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos)
      throw UsageError("--variant takes KEY=VALUE,..., not '" + text + "'");
    changes.emplace_back(target.checked_key(setting.substr(0, equals)), setting.substr(equals + 1));
  }
  return changes;
}

// `status` becomes that of the first run that failed.
std::vector<Run> fresh_runs(const Arguments& arguments, int& status) {
  const Target target(arguments);
  check_outputs(arguments, target.input_files());
  std::vector<Changes> columns;
  std::vector<std::string> labels;
  for (const std::string& device : target.devices()) {
    const bool is_file = support::lower_case(device).ends_with(".toml");
    const std::string product = arch::load_device(device, arguments.settings.changes).product;
    columns.push_back({{"device", device}});
    labels.push_back(is_file ? device : product);
    const std::string prefix = target.devices().size() > 1 ? labels.back() + ", " : "";
    for (const std::string& variant : arguments.all("variant")) {
      Changes& changes = columns.emplace_back(read_variant(variant, target));
      changes.insert(changes.begin(), {"device", device});
      labels.push_back(prefix + variant);
      target.card_options(changes);  // Refuses an impossible card now.
    }
  }
  if (columns.size() < 2)
    throw UsageError("compare needs two cards (-d A -d B), a --variant, or two saved results");
  std::vector<Run> runs;
  for (RunOutcome& outcome : run_all(target, arguments, columns)) {
    if (status == 0) status = outcome.status;
    outcome.run.label = labels[runs.size()];
    runs.push_back(std::move(outcome.run));
  }
  return runs;
}

Thresholds read_thresholds(const Arguments& arguments) {
  const auto given = [&](const char* flag, double most) {
    return arguments.has(flag) ? std::optional(arguments.number(flag, 0, most)) : std::nullopt;
  };
  return {given("max-time-growth", 1e9), given("max-register-growth", 1e3)};
}

// The report has these too, so this is for when there is no report.
void print_failures(const results::Comparison& comparison) {
  const auto say = [](const std::string& text) {
    print_error("clscope: " + support::printable(text) + "\n");
  };
  std::ranges::for_each(comparison.regressions, say);
  for (const Run& run : comparison.runs) {
    if (run.error) say(fmt::format("{}: {}", *run.label, *run.error));
  }
}

}  // namespace

int compare(const Arguments& arguments) {
  const Thresholds thresholds = read_thresholds(arguments);
  const bool are_saved = arguments.words.size() > 1 &&
                         std::ranges::none_of(arguments.words, launch_file::is_launch_file);
  int status = 0;
  results::Comparison comparison{.runs = are_saved ? saved_runs(arguments)
                                                   : fresh_runs(arguments, status)};
  for (const Run& run : std::span(comparison.runs).subspan(1)) {
    std::ranges::move(regressions(comparison.runs.front(), run, thresholds),
                      std::back_inserter(comparison.regressions));
  }
  if (status == 0 && !comparison.regressions.empty()) status = kCheckFailed;
  if (arguments.settings.quiet) print_failures(comparison);
  publish(std::move(comparison), arguments);
  return status;
}

}  // namespace clscope::cli
