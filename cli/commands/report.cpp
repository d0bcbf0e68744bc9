// clscope report: renders saved results again.
#include "cli/commands/commands.h"
#include "cli/output.h"
#include "report/kernel_choice.h"
#include "report/trace/trace.h"
#include "results/json/reader.h"

namespace clscope::cli {

int report_again(const Arguments& arguments) {
  if (arguments.words.size() != 1) throw UsageError("name one file that --json wrote");
  check_outputs(arguments);
  results::Document saved = results::read_document(arguments.words[0]);
  const results::Strings& kernels = arguments.settings.kernels;
  if (const std::string unknown = report::unknown_kernel_message(saved, kernels); !unknown.empty())
    throw UsageError(unknown);
  std::optional<report::Trace> trace;
  if (!arguments.settings.trace.empty()) {
    const auto* run = std::get_if<results::Run>(&saved);
    if (run == nullptr) throw UsageError("only a run has a timeline to trace");
    trace.emplace(arguments.settings.trace);
    for (const results::Command& command : run->timeline) {
      trace->add(command, run->devices[command.device_index]);
    }
  }
  publish(std::move(saved), arguments, kernels);
  if (trace) trace->finish();
  return 0;
}

}  // namespace clscope::cli
