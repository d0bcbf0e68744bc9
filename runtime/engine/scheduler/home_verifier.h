// --verify-homes: before a kernel's first launch runs, steps one of its groups through the machine
// code, on copies of its buffers.
#pragma once

#include "runtime/engine/scheduler/watchdog.h"

namespace clscope::runtime {

// Keeps what it finds in the launch, and warns of a wrong home or a different result. It gives up
// the lock while it steps.
void verify_first_launch(KernelLaunch& work, Watchdog& watchdog, HostInterface& host);

}  // namespace clscope::runtime
