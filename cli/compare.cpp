#include <fmt/core.h>

#include <algorithm>

#include "arch/catalogue.h"
#include "cli/batch.h"
#include "cli/commands.h"
#include "support/spelling.h"
#include "support/wording.h"

namespace clscope::cli {
namespace {

namespace json = report::json;
using report::View;

json::array saved_runs(const Arguments& arguments) {
  check_outputs(arguments);
  json::array runs;
  for (const std::string& path : arguments.words) {
    const json::value saved = report::read_saved(path);
    if (View(saved)["command"].text() != "run")
      throw UsageError(path + " does not hold the results of clscope run");
    report::Results results;
    results.add_saved_run(saved);
    runs.push_back(results.finish());
    runs.back().as_object()["label"] = path;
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

json::array fresh_runs(const Arguments& arguments, int& status) {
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
      target.process(changes, TemporaryFolder(), false);  // Refuses an impossible card now.
    }
  }
  if (columns.size() < 2)
    throw UsageError("compare needs two cards (-d A -d B), a --variant, or two saved results");
  json::array runs;
  for (RunOutcome& outcome : run_all(target, arguments, columns)) {
    if (status == 0) status = outcome.status;
    outcome.run.as_object()["label"] = labels[runs.size()];
    runs.push_back(std::move(outcome.run));
  }
  return runs;
}

struct Totals {
  double time_ns = 0;
  double registers = 0;
};

std::map<std::string, Totals> by_kernel(View run) {
  std::map<std::string, Totals> kernels;
  for (const View entry : run["summary"].items()) {
    Totals& totals = kernels[entry["example"]["kernel"].text()];
    totals.time_ns += entry["time_ns"].number();
    totals.registers =
        std::max(totals.registers, entry["example"]["resources"]["vector_registers"].number());
  }
  return kernels;
}

json::array regressions(const json::array& runs, const Arguments& arguments) {
  json::array found;
  const View first = runs.front();
  const std::map<std::string, Totals> before = by_kernel(first);
  for (const View run : std::span(runs.begin() + 1, runs.end())) {
    const auto check_time = [&](const std::string& what, double old_ns, double new_ns) {
      if (!arguments.has("max-time-growth") || run["error"].exists() || first["error"].exists())
        return;
      if (old_ns == 0 || new_ns == 0)
        throw UsageError("--max-time-growth needs timed launches in every run");
      const double growth = 100 * (new_ns / old_ns - 1);
      if (growth <= arguments.number("max-time-growth", 0, 1e9)) return;
      found.emplace_back(fmt::format("{}: the time of {} grew by {:.1f}%, from {} to {}",
                                     run["label"].text(), what, growth, support::duration(old_ns),
                                     support::duration(new_ns)));
    };
    const std::map<std::string, Totals> after = by_kernel(run);
    if (after.size() != 1 || before.size() != 1 || after.begin()->first != before.begin()->first) {
      check_time("all kernels", first["time_ns"].number(), run["time_ns"].number());
    }
    for (const auto& [name, now] : after) {
      if (!before.contains(name)) continue;
      const Totals& then = before.at(name);
      check_time(name, then.time_ns, now.time_ns);
      if (arguments.has("max-register-growth") &&
          now.registers - then.registers > arguments.number("max-register-growth", 0, 1e3)) {
        found.emplace_back(fmt::format("{}: the vector registers of {} grew from {} to {}",
                                       run["label"].text(), name, then.registers, now.registers));
      }
    }
  }
  return found;
}

}  // namespace

int compare(const Arguments& arguments) {
  const bool are_saved = arguments.words.size() > 1 &&
                         std::ranges::none_of(arguments.words, launch_file::is_launch_file);
  int status = 0;
  json::array runs = are_saved ? saved_runs(arguments) : fresh_runs(arguments, status);
  json::array breaches = regressions(runs, arguments);
  if (status == 0 && !breaches.empty()) status = kCheckFailed;
  if (arguments.settings.quiet) {
    for (const View breach : breaches)
      print_error("clscope: " + support::printable(breach.text()) + "\n");
    for (const View run : runs) {
      if (run["error"].exists())
        print_error("clscope: " +
                    support::printable(run["label"].text() + ": " + run["error"].text()) + "\n");
    }
  }
  publish({{"schema", report::kSchema},
           {"command", "compare"},
           {"regressions", std::move(breaches)},
           {"runs", std::move(runs)}},
          arguments);
  return status;
}

}  // namespace clscope::cli
