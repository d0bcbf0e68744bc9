#include "cli/output.h"

#include <unistd.h>

#include <filesystem>

#include "report/csv.h"
#include "report/html/html.h"
#include "report/text/text.h"
#include "results/json/writer.h"
#include "results/run_builder.h"
#include "support/files.h"

namespace clscope::cli {
namespace {

std::vector<std::string> output_paths(const Arguments& arguments) {
  const runtime::Settings& settings = arguments.settings;
  std::vector<std::string> paths = {settings.json, settings.html, settings.trace,
                                    csv_path(arguments)};
  std::erase(paths, "");
  return paths;
}

std::string csv_text(const results::Document& document) {
  if (const auto* sweep = std::get_if<results::Sweep>(&document)) return report::csv_of(*sweep);
  if (const auto* list = std::get_if<results::DeviceList>(&document)) return report::csv_of(*list);
  throw UsageError("only a sweep or a list of devices can be written as CSV");
}

}  // namespace

void print(std::string_view text) { support::write_all(STDOUT_FILENO, text, "standard output"); }
void print_error(std::string_view text) {
  support::write_all(STDERR_FILENO, text, "standard error");
}

report::Style style_for(int descriptor, const Arguments& arguments,
                        const results::Strings& kernels) {
  return {.colour = report::wants_colour(isatty(descriptor) != 0),
          .full = arguments.settings.full,
          .kernels = kernels};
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

std::string csv_path(const Arguments& arguments) {
  return runtime::output_path(arguments.one("csv"));
}

void publish(results::Document document, const Arguments& arguments,
             const results::Strings& kernels) {
  const runtime::Settings& settings = arguments.settings;
  const std::string csv = arguments.has("csv") ? csv_text(document) : "";
  if (!settings.json.empty()) support::write_file(settings.json, to_json_file(document));
  if (auto* run = std::get_if<results::Run>(&document)) abridge(*run);
  if (!settings.html.empty())
    support::write_file(settings.html, report::html_page(document, kernels));
  if (arguments.has("csv")) support::write_file(csv_path(arguments), csv);
  if (!settings.quiet && !writes_to_standard_output(arguments))
    print(report::text_report(document, style_for(STDOUT_FILENO, arguments, kernels)));
}

}  // namespace clscope::cli
