// One run of the clscope command for the playground: a child process, in a session of its own,
// under limits of time and memory. Destroying it kills the process and all that it started.
#pragma once

#include <chrono>

#include "support/process.h"

namespace clscope::cli::serve {

struct Limits {
  double seconds = 0;  // Of real time; 0 for none.
  // What its processes hold together, and the files that they write.
  std::uint64_t memory_mib = 0;
};

struct Ending {
  int status = 0;
  std::string output;   // The start of its standard output,
  std::string log;      // and of its standard error.
  std::string stopped;  // If it did not end by itself, why.
};

class LimitedProcess {
 public:
  explicit LimitedProcess(Limits limits) : limits_(limits) {}
  ~LimitedProcess();
  LimitedProcess(const LimitedProcess&) = delete;
  LimitedProcess& operator=(const LimitedProcess&) = delete;

  // For its inputs and results. It is the process's TMPDIR too, so nothing is left behind.
  const std::filesystem::path& folder() const { return folder_.path(); }
  void start(support::ProcessSpec spec);
  // Gives nothing while it runs. The limits hold only if this is called often.
  std::optional<Ending> poll();

 private:
  using Clock = std::chrono::steady_clock;

  std::string passed_limit();

  Limits limits_;
  support::TemporaryFolder folder_;
  pid_t process_ = 0;
  Clock::time_point started_;
  Clock::time_point measured_;
};

}  // namespace clscope::cli::serve
