// Writing documents, and rendering saved ones again.
#include <unistd.h>

#include <filesystem>

#include "cli/commands.h"
#include "report/html.h"
#include "report/results.h"
#include "report/text.h"

namespace clscope::cli {
namespace {

std::string csv_path(const Arguments& arguments) {
  return runtime::output_path(arguments.one("csv"));
}

std::vector<std::string> output_paths(const Arguments& arguments) {
  const runtime::Settings& settings = arguments.settings;
  std::vector<std::string> paths = {settings.json, settings.html, settings.trace,
                                    csv_path(arguments)};
  std::erase(paths, "");
  return paths;
}

}  // namespace

void print(std::string_view text) { support::write_all(STDOUT_FILENO, text, "standard output"); }
void print_error(std::string_view text) {
  support::write_all(STDERR_FILENO, text, "standard error");
}

void check_outputs(const Arguments& arguments, std::vector<std::string> inputs) {
  namespace fs = std::filesystem;
  inputs.insert(inputs.end(), arguments.words.begin(), arguments.words.end());
  inputs.insert(inputs.end(), arguments.settings.devices.begin(), arguments.settings.devices.end());
  for (const std::string& path : output_paths(arguments)) {
    if (path.starts_with("/dev/") || fs::is_fifo(path)) continue;
    for (const std::string& input : inputs) {
      std::error_code missing;
      if (input == path || fs::equivalent(input, path, missing)) {
        throw UsageError(path +
                         " is an input, or another output; choose another name for this one");
      }
    }
    const support::OutputFile trial(path);
    inputs.push_back(path);
  }
}

bool writes_to_standard_output(const Arguments& arguments) {
  return std::ranges::count(output_paths(arguments), "/dev/stdout") > 0;
}

void publish(const report::json::value& document, const Arguments& arguments) {
  const runtime::Settings& settings = arguments.settings;
  const report::View view = document;
  if (!settings.json.empty()) support::write_file(settings.json, report::to_document(document));
  if (!settings.html.empty()) support::write_file(settings.html, report::html_page(document));
  if (arguments.has("csv")) {
    support::write_file(csv_path(arguments), view["points"].exists()
                                                 ? report::sweep_csv(view)
                                                 : report::devices_csv(view["devices"]));
  }
  if (!settings.quiet && !writes_to_standard_output(arguments)) print(report::text_report(view));
}

int render(const Arguments& arguments) {
  if (arguments.words.size() != 1) throw UsageError("name one file that --json wrote");
  check_outputs(arguments);
  const runtime::Settings& settings = arguments.settings;
  const report::json::value saved = report::read_saved(arguments.words[0]);
  const std::string command = report::View(saved)["command"].text();
  if (arguments.has("csv") && command != "sweep" && command != "devices") {
    throw UsageError("only a sweep or a list of devices can be written as CSV");
  }
  if (command != "run") {
    if (!settings.trace.empty()) throw UsageError("only a run has a timeline to trace");
    publish(saved, arguments);
    return 0;
  }
  report::Results results({settings.json, settings.html, settings.trace});
  results.add_saved_run(saved);
  const report::json::value run = results.finish();
  if (!settings.quiet && !writes_to_standard_output(arguments)) print(report::text_report(run));
  return 0;
}

}  // namespace clscope::cli
