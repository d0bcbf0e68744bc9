#include "cli/batch.h"

#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <chrono>
#include <cstring>

#include "arch/catalogue.h"
#include "cli/commands.h"
#include "support/wording.h"

namespace clscope::cli {
namespace {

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

unsigned cores() {
  cpu_set_t allowed{};
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

std::string failure_of(const Ending& ending, const TemporaryFolder& folder) {
  if (ending.signal != 0)
    return fmt::format("ended by signal {} ({})", ending.signal, strsignal(ending.signal));
  std::vector<std::string> lines =
      support::split(support::read_file(folder.path() / "log", SIZE_MAX), '\n');
  std::erase(lines, "");
  std::string text;
  for (std::size_t index = lines.size() - std::min(lines.size(), kLogLines); index < lines.size();
       ++index) {
    text += lines[index].substr(lines[index].starts_with("clscope: ") ? 9 : 0) + " ";
  }
  return fmt::format("{}(exit status {})", support::shortened(text, 1000), ending.status);
}

RunOutcome outcome_of(const Ending& ending, const TemporaryFolder& folder) {
  report::Results results;
  collect_journals(folder, results);
  RunOutcome outcome{results.finish(), ending.status, ending.signal != 0};
  const report::View first_error = report::View(outcome.run)["errors"].at(0);
  if (first_error.exists()) {
    outcome.status = kKernelError;
    const std::string text = fmt::format("{} in kernel '{}', line {}", first_error["kind"].text(),
                                         first_error["kernel"].text(), first_error["line"].text());
    outcome.run.as_object()["error"] = text;
  } else if (ending.status != 0) {
    outcome.run.as_object()["error"] = failure_of(ending, folder);
  }
  return outcome;
}

}  // namespace

void run_batch(const Target& target, const Arguments& arguments, const std::vector<Changes>& runs,
               const OnOutcome& on_outcome) {
  const auto jobs = std::min<std::size_t>(
      runs.size(), arguments.has("jobs") ? arguments.number("jobs", 1, 1024) : cores());
  const bool keeps_runs = !arguments.has("vary") && !arguments.has("sensitivity");
  const TemporaryFolder cache;
  std::map<pid_t, std::pair<std::size_t, std::unique_ptr<TemporaryFolder>>> running;
  const Progress progress(runs.size(), arguments.settings.quiet);
  for (std::size_t next = 0; !running.empty() || (next < runs.size() && interruption() == 0);) {
    progress.draw(next - running.size());
    if (running.size() == jobs || next == runs.size() || interruption() != 0) {
      const Ending ending = wait_for_any_process();
      const auto [index, folder] = std::move(running.extract(ending.process).mapped());
      if (interruption() == 0) on_outcome(index, outcome_of(ending, *folder));
      continue;
    }
    const std::size_t index = next++;
    auto folder = std::make_unique<TemporaryFolder>();
    try {
      ProcessSpec spec = target.process(runs[index], *folder, false);
      spec.log = folder->path() / "log";
      // The driver records details only for these files, and launches only unless it is quiet.
      if (!keeps_runs) spec.environment["CLSCOPE_JSON"] = spec.environment["CLSCOPE_HTML"] = "";
      spec.environment["CLSCOPE_QUIET"] = spec.environment["CLSCOPE_TRACE"] = "";
      if (arguments.settings.cache.empty()) spec.environment["CLSCOPE_CACHE"] = cache.path();
      if (arguments.settings.threads == 0) {
        spec.environment["CLSCOPE_THREADS"] =
            std::to_string(std::max<std::size_t>(1, cores() / jobs));
      }
      running[start_process(spec)] = {index, std::move(folder)};
    } catch (const arch::DeviceError& error) {
      on_outcome(index, {report::json::object{{"error", error.what()}}, kMistake});
    }
  }
}

std::vector<RunOutcome> run_all(const Target& target, const Arguments& arguments,
                                const std::vector<Changes>& runs) {
  std::vector<RunOutcome> outcomes(runs.size(),
                                   {report::json::object{{"error", "interrupted"}}, 130, true});
  run_batch(target, arguments, runs,
            [&](std::size_t index, RunOutcome outcome) { outcomes[index] = std::move(outcome); });
  return outcomes;
}

}  // namespace clscope::cli
