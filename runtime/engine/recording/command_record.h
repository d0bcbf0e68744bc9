// Describes a finished command for the reports: as a launch, and as a bar of the timeline.
#pragma once

#include "results/run.h"
#include "runtime/engine/scheduler/event.h"
#include "runtime/engine/settings.h"

namespace clscope::runtime {

// The caller fills in `kernel_index`.
results::Launch launch_record(const Event& event, const sim::FinishedJob& job, Mode mode);
results::Command timeline_record(const Event& event, const sim::FinishedJob& job);

}  // namespace clscope::runtime
