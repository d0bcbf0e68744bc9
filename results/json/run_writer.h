// Writes a run's JSON while the run goes on, so that its launches and commands need not be held in
// memory. The file is the one that to_json_file() would give for the whole run.
#pragma once

#include "results/run.h"
#include "support/files.h"

namespace clscope::results {

// Each function throws support::FileError.
class RunWriter {
 public:
  explicit RunWriter(const std::string& path);

  void add(const Launch& launch);
  void add(const Command& command);
  // Writes all the other fields of `run`, and puts the file in its place.
  void finish(Run run);

 private:
  support::OutputFile file_;
  // Commands come among the launches and stand after them, so they wait here.
  support::Spool timeline_;
  bool has_launches_ = false;
  bool has_commands_ = false;
};

}  // namespace clscope::results
