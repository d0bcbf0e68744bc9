#include "runtime/recorder.h"

#include "runtime/platform.h"

namespace clscope::runtime {

bool Recorder::before_launch(const Event& /*event*/) { return false; }

void Recorder::after_command(const Event& /*event*/, const sim::FinishedJob& job) {
  for (const sim::KernelError& error : job.execution.errors) {
    warn(fmt::format("{} in kernel '{}', line {}: {}", name_of(error.kind), error.kernel,
                     error.line, error.message));
  }
}

void Recorder::finish() {}
void Recorder::after_fork() {}

}  // namespace clscope::runtime
