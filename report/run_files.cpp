#include "report/run_files.h"

#include "report/html/html.h"
#include "results/timed_launches.h"

namespace clscope::report {

RunFiles::RunFiles(const OutputPaths& paths, Host host, results::Strings kernels)
    : host_(host), kernels_(std::move(kernels)) {
  if (!paths.json.empty()) {
    json_.emplace(paths.json);
    builder_.on_launch = [this](const results::Launch& launch) { json_->add(launch); };
  }
  if (!paths.html.empty()) html_.emplace(paths.html);
  if (!paths.trace.empty()) trace_.emplace(paths.trace);
  builder_.on_command = [this](const results::Command& command, const results::Device& device) {
    if (json_) json_->add(command);
    if (trace_) trace_->add(command, device);
    if (host_ != Host::launch_file) timeline_.add(command, device);
  };
}

// A launch that was not timed takes no time on the timeline, which then says nothing of the
// program.
void RunFiles::describe_program(results::Run& run) const {
  std::uint64_t timed = 0;
  for (const results::KernelSummary& summary : run.summary) timed += timed_launches_of(summary);
  if (timed == 0) return;
  run.host_clock = host_ == Host::on_simulated_clock ? "simulated" : "real";
  if (timed < run.launch_count) return;
  run.time_split = timeline_.time_split();
  run.findings = timeline_.findings();
}

results::Run RunFiles::finish() {
  results::Run run = builder_.finish();
  if (host_ != Host::launch_file) describe_program(run);
  if (json_) json_->finish(run);
  if (trace_) trace_->finish();
  if (html_) {
    html_->write(html_page(run, kernels_));
    html_->commit();
  }
  return run;
}

}  // namespace clscope::report
