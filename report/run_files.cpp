#include "report/run_files.h"

#include "report/html/html.h"

namespace clscope::report {

RunFiles::RunFiles(const OutputPaths& paths) {
  if (!paths.json.empty()) {
    json_.emplace(paths.json);
    builder_.on_launch = [this](const results::Launch& launch) { json_->add(launch); };
  }
  if (!paths.html.empty()) html_.emplace(paths.html);
  if (!paths.trace.empty()) trace_.emplace(paths.trace);
  builder_.on_command = [this](const results::Command& command, const results::Device& device) {
    if (json_) json_->add(command);
    if (trace_) trace_->add(command, device);
  };
}

results::Run RunFiles::finish() {
  results::Run run = builder_.finish();
  if (json_) json_->finish(run);
  if (trace_) trace_->finish();
  if (html_) {
    html_->write(html_page(run));
    html_->commit();
  }
  return run;
}

}  // namespace clscope::report
