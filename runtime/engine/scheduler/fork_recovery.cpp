#include "runtime/engine/scheduler/fork_recovery.h"

#include <stdexcept>

namespace clscope::runtime {

std::vector<Ref<Event>> ForkRecovery::recover() {
  host_.warn("a command failed: the process forked while it was running");
  is_needed_ = false;
  simulator_.abandon_state();
  return simulator_.drop_jobs();
}

void ForkRecovery::before_submit() {
  if (!is_needed_) return;
  if (!simulator_.idle()) throw std::runtime_error("the process forked while another was running");
  recover();
}

}  // namespace clscope::runtime
