// The files that a run writes as it goes on: its JSON, its HTML report and its trace.
#pragma once

#include "report/trace/trace.h"
#include "results/json/run_writer.h"
#include "results/run_builder.h"
#include "results/timeline/timeline_study.h"

namespace clscope::report {

// An empty path means no file.
struct OutputPaths {
  std::string json;
  std::string html;
  std::string trace;
};

// What made the run's commands. Only a program has a clock, and host code to give advice on.
enum class Host : std::uint8_t { launch_file, on_real_clock, on_simulated_clock };

// Each function throws support::FileError.
class RunFiles {
 public:
  // Opens the files at once, so that a bad path is found before any work. If `kernels` names any,
  // the HTML report has only those.
  explicit RunFiles(const OutputPaths& paths, Host host = Host::on_real_clock,
                    results::Strings kernels = {});

  // What is added to it goes to the files.
  results::RunBuilder& builder() { return builder_; }
  // Completes the files, and gives the run, abridged.
  results::Run finish();

 private:
  void describe_program(results::Run& run) const;

  Host host_;
  results::Strings kernels_;
  results::TimelineStudy timeline_;
  std::optional<results::RunWriter> json_;
  std::optional<support::OutputFile> html_;
  std::optional<Trace> trace_;
  results::RunBuilder builder_;
};

}  // namespace clscope::report
