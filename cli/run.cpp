#include <fmt/core.h>

#include <cstring>

#include "cli/commands.h"
#include "cli/target.h"
#include "report/text.h"

namespace clscope::cli {

int run(const Arguments& arguments) {
  if (arguments.has("sensitivity")) return sensitivity(arguments);
  const runtime::Settings& settings = arguments.settings;
  const Target target(arguments);
  check_outputs(arguments, target.input_files());
  const TemporaryFolder folder;
  start_process(target.process({}, folder, true));
  const Ending ending = wait_for_any_process();
  if (target.file() && ending.status == kMistake) return kMistake;

  report::Results results({settings.json, settings.html, settings.trace});
  collect_journals(folder, results);
  const report::json::value document = results.finish();
  const report::View errors = report::View(document)["errors"];
  if (!settings.quiet) {
    const bool owns_output = target.file() && !writes_to_standard_output(arguments);
    (owns_output ? print : print_error)(report::run_text(document));
  }
  if (!errors.items().empty())
    print_error((settings.quiet ? "" : "\n") + report::errors_text(errors));
  if (ending.signal != 0) {
    print_error(
        fmt::format("clscope: the run was ended by signal {} ({}); the results are those so far\n",
                    ending.signal, strsignal(ending.signal)));
  }
  const bool is_explained = ending.status == 0 || (target.file() && ending.status == kCheckFailed);
  return is_explained && !errors.items().empty() ? kKernelError : ending.status;
}

}  // namespace clscope::cli
