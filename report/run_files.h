// The files that a run writes as it goes on: its JSON, its HTML report and its trace.
#pragma once

#include "report/trace/trace.h"
#include "results/json/run_writer.h"
#include "results/run_builder.h"

namespace clscope::report {

// An empty path means no file.
struct OutputPaths {
  std::string json;
  std::string html;
  std::string trace;
};

// Each function throws support::FileError.
class RunFiles {
 public:
  // Opens the files at once, so that a bad path is found before any work.
  explicit RunFiles(const OutputPaths& paths);

  // What is added to it goes to the files.
  results::RunBuilder& builder() { return builder_; }
  // Completes the files, and gives the run, abridged.
  results::Run finish();

 private:
  std::optional<results::RunWriter> json_;
  std::optional<support::OutputFile> html_;
  std::optional<Trace> trace_;
  results::RunBuilder builder_;
};

}  // namespace clscope::report
