// clscope-launch FILE save|discard [CHANGE...]: the host program of launch files. The clscope
// command runs it as it would run any other.
#include <cstdio>

#include "cli/arguments.h"
#include "cli/player/player.h"
#include "results/journal.h"
#include "runtime/opencl/driver.h"
#include "support/files.h"

namespace {

// On standard error, and in a journal beside the driver's, from which it reaches the results.
void report(const std::vector<clscope::results::FailedExpectation>& failures,
            const std::string& journal_folder) {
  std::string journal;
  for (const auto& failure : failures) {
    std::fprintf(stderr, "clscope: %s\n", failure.message.c_str());
    journal += clscope::results::journal_line(failure);
  }
  if (!journal.empty() && !journal_folder.empty())
    clscope::support::write_file(journal_folder + "/expectations.journal", journal);
}

}  // namespace

int main(int count, char** words) {
  using namespace clscope;
  try {
    if (count < 3) throw std::runtime_error("this is a part of 'clscope run'");
    const runtime::Settings settings = runtime::settings_from_environment();
    const bool is_valid = settings.mode != runtime::Mode::estimate;
    const launch_file::LaunchFile file =
        launch_file::read_launch_file(words[1], {words + 3, words + count});
    const cli::PlayOutcome outcome =
        cli::play(file, {is_valid, is_valid && words[2] == std::string_view("save")});
    ::report(outcome.failures, settings.journal);
    runtime::opencl::finish_recording();
    return outcome.has_completed && outcome.failures.empty() ? 0 : cli::kCheckFailed;
  } catch (const std::bad_alloc&) {
    std::fputs("clscope: the host has run out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "clscope: %s\n", error.what());
  }
  return cli::kMistake;
}
