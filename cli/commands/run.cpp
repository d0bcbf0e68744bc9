// clscope run
#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

#include "cli/commands/commands.h"
#include "cli/output.h"
#include "cli/target.h"
#include "report/kernel_choice.h"
#include "report/run_files.h"
#include "report/text/text.h"

namespace clscope::cli {
namespace {

report::Host host_of(const Target& target, const runtime::Settings& settings) {
  if (target.file()) return report::Host::launch_file;
  return settings.host_clock == runtime::HostClock::simulated ? report::Host::on_simulated_clock
                                                              : report::Host::on_real_clock;
}

}  // namespace

int run(const Arguments& arguments) {
  if (arguments.has("sensitivity")) return sensitivity(arguments);
  const runtime::Settings& settings = arguments.settings;
  const Target target(arguments);
  check_outputs(arguments, target.input_files());
  const support::TemporaryFolder folder;
  start_process(target.process({}, target.driver_options(), folder, /*saves_buffers=*/true));
  const support::ProcessExit child = support::wait_for_any_process();
  if (target.file() && child.status == kMistake) return kMistake;

  report::RunFiles files({settings.json, settings.html, settings.trace}, host_of(target, settings),
                         settings.kernels);
  collect_journals(folder, files.builder());
  const results::Run found = files.finish();
  if (!settings.quiet) {
    const bool owns_output = target.file() && !writes_to_standard_output(arguments);
    (owns_output ? print : print_error)(report::text_of(
        found,
        style_for(owns_output ? STDOUT_FILENO : STDERR_FILENO, arguments, settings.kernels)));
  }
  if (!found.errors.empty())
    print_error((settings.quiet ? "" : "\n") +
                report::text_of(found.errors, style_for(STDERR_FILENO, arguments)));
  // Only now is it known which kernels there are. The run is not wasted: it has been reported.
  const std::string unknown = report::unknown_kernel_message(found, settings.kernels);
  if (!unknown.empty()) print_error("clscope: " + unknown + "\n");
  if (child.signal != 0) {
    print_error(
        fmt::format("clscope: the run was ended by signal {} ({}); the results are those so far\n",
                    child.signal, strsignal(child.signal)));
  }
  // A program's own failure comes first. A launch file's wrong result is put down to the error.
  const bool error_comes_first =
      child.status == 0 || (target.file() && child.status == kCheckFailed);
  if (error_comes_first && !found.errors.empty()) return kKernelError;
  return child.status == 0 && !unknown.empty() ? kMistake : child.status;
}

}  // namespace clscope::cli
