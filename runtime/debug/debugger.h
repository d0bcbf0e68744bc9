// The driver's half of `clscope debug`. It stands between the scheduler and each launch.
//
// A launch in which a breakpoint may be hit is first run under the debugger, and undone. Every
// launch then runs as in fast mode, which gives the program its results. If that makes a kernel
// error, it too is undone, for the debugger to find the error in, and runs once more.
#pragma once

#include <functional>
#include <memory>

#include "program/build.h"
#include "sim/exec/launch/execution.h"

namespace clscope::runtime::debug {

class SourceProgram;

struct Job {
  const sim::Launch& launch;
  std::uint64_t number = 0;  // Among its kernel's launches.
  std::uint64_t resident_groups = 1;
  std::uint32_t lds_banks = 0;  // 0 if local memory is video memory.
  std::vector<sim::KernelError> found_by_check;
  // The program's build for the debugger. Throws std::runtime_error if that fails.
  std::function<std::shared_ptr<SourceProgram>()> build;
  std::function<sim::ExecutionResult(const sim::Launch&)> execute;
};

// `program` was built from `request`, with BuildRequest::for_debugger.
std::shared_ptr<SourceProgram> load_for_debugger(program::Program program,
                                                 const program::BuildRequest& request);

// For one thread at a time.
class Debugger {
 public:
  // Connects to the command, whose socket is in `folder`. If it is not there, launches just run.
  Debugger(const std::string& folder, double time_limit_s,
           std::function<bool(const sim::KernelError&)> is_suppressed);
  ~Debugger();
  Debugger(const Debugger&) = delete;
  Debugger& operator=(const Debugger&) = delete;

  sim::ExecutionResult run(const Job& job);
  // Whether the user has asked for a pause. Another thread may ask it during Job::execute.
  bool wants_pause();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clscope::runtime::debug
