#include "runtime/engine/scheduler/launch_debugger.h"

#include <unistd.h>

#include <utility>

#include "runtime/engine/compiler/compiler.h"
#include "runtime/engine/scheduler/simulator.h"

namespace clscope::runtime {

std::shared_ptr<debug::SourceProgram> LaunchDebugger::build(Executable& executable) const {
  if (executable.debugged) return executable.debugged;
  program::BuildRequest request = executable.request;
  request.for_checks = request.for_debugger = true;
  request.checks_values = settings_.check_values;
  program::BuildResult result = compile(request, settings_.cache);
  if (result.status != program::BuildStatus::built)
    throw std::runtime_error("its compile for the debugger failed:\n" + result.log);
  return executable.debugged = debug::load_for_debugger(std::move(result.program), request);
}

sim::ExecutionResult LaunchDebugger::run(const Event& event, const Execute& execute) {
  KernelLaunch& work = *event.command.launch;
  // A launch with no number is the parent's, which debugs it.
  if (settings_.debugger.empty() || work.number == 0) return execute(work.launch);
  if (std::exchange(process_, getpid()) != getpid()) {
    watchdog_.wants_pause = [this] { return process_ == getpid() && debugger_->wants_pause(); };
    // The parent's may be in the middle of a launch.
    std::ignore = debugger_.release();
    debugger_ = std::make_unique<debug::Debugger>(
        settings_.debugger, settings_.time_limit_s,
        [this](const sim::KernelError& error) { return is_suppressed(error, settings_); });
  }
  const arch::Device& card = event.device->card;
  const debug::Job job{.launch = work.launch,
                       .number = work.number,
                       .resident_groups = work.occupancy.resident_groups,
                       .lds_banks = card.lds.holds_local ? card.lds.banks : 0,
                       .found_by_check = work.found_by_check,
                       .build = [&] { return build(*work.executable); },
                       .execute =
                           [&](const sim::Launch& launch) {
                             const Relocked lock;
                             if (std::exchange(work.was_interrupted, false)) work.stop = false;
                             if (!work.stop) work.real_time = {};
                             return execute(launch);
                           }};
  const Simulating simulating;
  return debugger_->run(job);
}

}  // namespace clscope::runtime
