// Child processes, and what an interrupt does to them.
#pragma once

#include <sys/types.h>

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clscope::support {

// A new folder under TMPDIR, removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

struct ProcessSpec {
  std::vector<std::string> words;
  std::map<std::string, std::string> environment;  // Changes. An empty value removes a variable.
  std::string log;  // If set, its output goes to this file, and it has no input.
  // If set, this file is written at each interrupt, to tell a child that catches the signal.
  std::filesystem::path interrupt_file;
  std::array<int, 3> streams{-1, -1, -1};  // Descriptors to take the place of its standard streams.
  bool has_own_session = false;            // So a terminal's Ctrl-C does not reach it.
  std::filesystem::path folder;            // If set, its working folder.
};

// From the first call on, SIGINT, SIGTERM and SIGHUP go to the children and no longer end this
// process, so that it can save what they did. Throws std::runtime_error if the program cannot be
// started.
pid_t start_process(const ProcessSpec& spec);

struct ProcessExit {
  pid_t process = 0;
  int status = 0;  // As a shell gives it: 128 plus the signal, if one ended it.
  int signal = 0;
};
ProcessExit wait_for_any_process();
// Does not wait: gives nothing while the process runs.
std::optional<ProcessExit> exit_of(pid_t process);
// For a process with a session of its own: kills it and all that it started, and waits for it.
void kill_session(pid_t process);

// The signal that interrupted this process, or 0.
int interruption();

}  // namespace clscope::support
