// What a command runs: a launch file or a program. Either runs in a process of its own, which sees
// only the simulated devices and leaves a journal.
#pragma once

#include <optional>

#include "cli/arguments.h"
#include "results/run_builder.h"
#include "runtime/launch_file/launch_file.h"
#include "support/process.h"

namespace clscope::cli {

// How one run differs from the command line. A key is "device", "group", "define.NAME", or a key
// of the card.
using Changes = std::vector<std::pair<std::string, std::string>>;

class Target {
 public:
  // Reads the launch file, so that its mistakes are found first.
  explicit Target(const Arguments& arguments);

  const std::optional<launch_file::LaunchFile>& file() const { return file_; }
  // From the options, or else from the launch file.
  const std::vector<std::string>& devices() const { return devices_; }
  std::vector<std::string> input_files() const;
  // The key of a change in its one spelling. Refuses what this target cannot vary.
  std::string checked_key(std::string key) const;
  // Changes when any input does.
  std::string fingerprint() const;

  // The options of the command line, as the driver in the child process needs them.
  runtime::OptionTexts driver_options() const;
  // The cards of a run with these changes, as options. Throws arch::DeviceError if one is
  // impossible.
  runtime::OptionTexts card_options(const Changes& changes) const;
  // How to start one run, which leaves its journals in `folder`. With `saves_buffers`, a launch
  // file writes the buffers that it says to save. Throws as card_options() does.
  support::ProcessSpec process(const Changes& changes, runtime::OptionTexts options,
                               const support::TemporaryFolder& folder, bool saves_buffers) const;

 private:
  const Arguments& arguments_;
  std::vector<std::string> launch_changes_;  // From --define and --group.
  std::optional<launch_file::LaunchFile> file_;
  std::vector<std::string> devices_;
};

// Adds what every process of a run recorded, in the order in which the processes began. Also
// warns of each option that had no effect on the run.
void collect_journals(const support::TemporaryFolder& folder, results::RunBuilder& builder);

}  // namespace clscope::cli
