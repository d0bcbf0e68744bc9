// Describes a finished command for the reports: as a launch, and as a bar of the timeline.
#pragma once

#include "report/json.h"
#include "runtime/engine/scheduler/event.h"
#include "runtime/engine/settings.h"

namespace clscope::runtime {

report::json::object launch_record(const Event& event, const sim::FinishedJob& job, Mode mode);
report::json::object timeline_record(const Event& event, const sim::FinishedJob& job);

}  // namespace clscope::runtime
