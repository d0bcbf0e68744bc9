#include "cli/studies/batch.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>

#include "arch/catalogue.h"
#include "cli/output.h"
#include "report/text/text.h"
#include "support/files.h"
#include "support/host.h"
#include "support/text.h"

namespace clscope::cli {
namespace {

using support::interruption;
using support::ProcessExit;
using support::TemporaryFolder;

constexpr std::size_t kLogLines = 6;

class Progress {
 public:
  Progress(std::size_t total, bool quiet)
      : total_(total), shown_(!quiet && isatty(STDERR_FILENO) != 0) {}
  ~Progress() {
    if (shown_) std::fputs("\r\033[K", stderr);
  }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void draw(std::size_t done) const {
    if (!shown_ || total_ == 0) return;
    constexpr std::size_t kBar = 30;
    const double seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    const std::string left =
        done == 0 ? "" : fmt::format(", about {:.0f} s left", seconds / done * (total_ - done));
    print_error(fmt::format("\r\033[K[{:<{}}] {} of {}{}", std::string(kBar * done / total_, '#'),
                            kBar, done, total_, left));
  }

 private:
  std::size_t total_;
  bool shown_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// Why a run failed: its signal, or the end of what it printed.
std::string failure_of(const ProcessExit& child, const TemporaryFolder& folder) {
  if (child.signal != 0)
    return fmt::format("ended by signal {} ({})", child.signal, strsignal(child.signal));
  std::vector<std::string> lines =
      support::split(support::read_file(folder.path() / "log", SIZE_MAX), '\n');
  std::erase(lines, "");
  std::string text;
  for (std::size_t index = lines.size() - std::min(lines.size(), kLogLines); index < lines.size();
       ++index) {
    text += lines[index].substr(lines[index].starts_with("clscope: ") ? 9 : 0) + " ";
  }
  return fmt::format("{}(exit status {})", support::shortened(text, 1000), child.status);
}

RunOutcome outcome_of(const ProcessExit& child, const TemporaryFolder& folder) {
  results::RunBuilder builder;
  collect_journals(folder, builder);
  RunOutcome outcome{builder.finish(), child.status, child.signal != 0};
  if (!outcome.run.errors.empty()) {
    const results::Error& first = outcome.run.errors.front();
    outcome.status = kKernelError;
    outcome.run.error = report::headline_of(first);
  } else if (child.status != 0) {
    outcome.run.error = failure_of(child, folder);
  }
  return outcome;
}

runtime::OptionTexts options_of_batch(const Target& target, const Arguments& arguments,
                                      std::size_t jobs, const TemporaryFolder& spare_cache) {
  runtime::OptionTexts options = target.driver_options();
  // A quiet driver records no launches.
  options.erase("quiet");
  options.erase("trace");
  // It records details for these files, and sweeps keep only a few figures of each run.
  if (arguments.has("vary") || arguments.has("sensitivity")) {
    options.erase("json");
    options.erase("html");
    options["no-trials"] = "1";
  }
  if (arguments.settings.cache.empty()) options["cache"] = spare_cache.path();
  if (arguments.settings.threads == 0) {
    options["threads"] = std::to_string(
        std::max<std::size_t>(1, support::host_cores() / std::max<std::size_t>(jobs, 1)));
  }
  return options;
}

}  // namespace

void run_batch(const Target& target, const Arguments& arguments, const std::vector<Changes>& runs,
               const OnOutcome& on_outcome) {
  const auto jobs =
      std::min<std::size_t>(runs.size(), arguments.has("jobs") ? arguments.number("jobs", 1, 1024)
                                                               : support::host_cores());
  const TemporaryFolder cache;
  const runtime::OptionTexts options = options_of_batch(target, arguments, jobs, cache);
  std::map<pid_t, std::pair<std::size_t, std::unique_ptr<TemporaryFolder>>> running;
  const Progress progress(runs.size(), arguments.settings.quiet);
  for (std::size_t next = 0; !running.empty() || (next < runs.size() && interruption() == 0);) {
    progress.draw(next - running.size());
    if (running.size() == jobs || next == runs.size() || interruption() != 0) {
      const ProcessExit child = support::wait_for_any_process();
      const auto [index, folder] = std::move(running.extract(child.process).mapped());
      if (interruption() == 0) on_outcome(index, outcome_of(child, *folder));
      continue;
    }
    const std::size_t index = next++;
    auto folder = std::make_unique<TemporaryFolder>();
    try {
      support::ProcessSpec spec =
          target.process(runs[index], options, *folder, /*saves_buffers=*/false);
      spec.log = folder->path() / "log";
      running[start_process(spec)] = {index, std::move(folder)};
    } catch (const arch::DeviceError& error) {
      on_outcome(index, {{.error = error.what()}, kMistake});
    }
  }
}

std::vector<RunOutcome> run_all(const Target& target, const Arguments& arguments,
                                const std::vector<Changes>& runs) {
  std::vector<RunOutcome> outcomes(runs.size(), {{.error = "interrupted"}, 128 + SIGINT, true});
  run_batch(target, arguments, runs,
            [&](std::size_t index, RunOutcome outcome) { outcomes[index] = std::move(outcome); });
  return outcomes;
}

}  // namespace clscope::cli
