// What a command runs: a launch file or a program. Either runs in a process of its own, which sees
// only the simulated devices and leaves a journal.
#pragma once

#include <optional>

#include "cli/arguments.h"
#include "cli/process.h"
#include "report/results.h"
#include "runtime/launch_file/launch_file.h"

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

  // Throws if the changes give an impossible card.
  ProcessSpec process(const Changes& changes, const TemporaryFolder& folder, bool saves) const;

 private:
  const Arguments& arguments_;
  std::vector<std::string> launch_changes_;
  std::optional<launch_file::LaunchFile> file_;
  std::vector<std::string> devices_;
};

void collect_journals(const TemporaryFolder& folder, report::Results& results);

}  // namespace clscope::cli
