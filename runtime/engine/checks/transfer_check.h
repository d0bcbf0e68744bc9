// --check for a command that moves or maps bytes: finds its races with earlier commands, and its
// use of bytes that are mapped.
#pragma once

#include "runtime/engine/checks/buffer_history.h"

namespace clscope::runtime {

struct TransferError {
  sim::KernelError error;
  std::shared_ptr<const KernelLaunch> launch;  // That it races with, if any.
};

// Call it when the command starts. It also adds the command to its buffers' histories.
std::vector<TransferError> check_transfer(const Event& event, const CommandOrder& order);

}  // namespace clscope::runtime
