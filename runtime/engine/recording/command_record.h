// A finished command as the reports' records.
#pragma once

#include "report/json.h"
#include "runtime/opencl/commands/event.h"

namespace clscope::runtime {

report::json::object launch_record(const Event& event, const sim::FinishedJob& job);
report::json::object timeline_record(const Event& event, const sim::FinishedJob& job);

}  // namespace clscope::runtime
