// clscope run
#include <fmt/core.h>

#include <cstring>

#include "cli/commands/commands.h"
#include "cli/output.h"
#include "cli/target.h"
#include "report/run_files.h"
#include "report/text/text.h"

namespace clscope::cli {

int run(const Arguments& arguments) {
  if (arguments.has("sensitivity")) return sensitivity(arguments);
  const runtime::Settings& settings = arguments.settings;
  const Target target(arguments);
  check_outputs(arguments, target.input_files());
  const support::TemporaryFolder folder;
  start_process(target.process({}, target.driver_options(), folder, /*saves_buffers=*/true));
  const support::ProcessExit child = support::wait_for_any_process();
  if (target.file() && child.status == kMistake) return kMistake;

  report::RunFiles files({settings.json, settings.html, settings.trace});
  collect_journals(folder, files.builder());
  const results::Run found = files.finish();
  if (!settings.quiet) {
    const bool owns_output = target.file() && !writes_to_standard_output(arguments);
    (owns_output ? print : print_error)(report::text_of(found));
  }
  if (!found.errors.empty())
    print_error((settings.quiet ? "" : "\n") + report::text_of(found.errors));
  if (child.signal != 0) {
    print_error(
        fmt::format("clscope: the run was ended by signal {} ({}); the results are those so far\n",
                    child.signal, strsignal(child.signal)));
  }
  // A program's own failure comes first. A launch file's wrong result is put down to the error.
  const bool error_comes_first =
      child.status == 0 || (target.file() && child.status == kCheckFailed);
  return error_comes_first && !found.errors.empty() ? kKernelError : child.status;
}

}  // namespace clscope::cli
