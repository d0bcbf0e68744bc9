// Finds the options that name a kernel or a launch which the run never had, as after a typing
// mistake. A run may have several processes, and any of them may match an option. So the clscope
// command leaves a note for each in the journal's folder, the process that matches it removes the
// note, and the command prints those that remain.
#pragma once

#include <filesystem>
#include <map>

#include "program/program.h"
#include "runtime/engine/settings.h"

namespace clscope::runtime {

class UnmatchedOptions {
 public:
  explicit UnmatchedOptions(const Settings& settings);

  void note_build(const program::Program& program);
  void note_launch(const std::string& kernel);
  // What this process should say as it ends: nothing under the clscope command, after a fork, or if
  // it built no program.
  std::vector<std::string> warnings() const;
  void after_fork();

  void leave_notes(const std::filesystem::path& folder) const;
  static std::vector<std::string> remaining_notes(const std::filesystem::path& folder);

 private:
  struct Wanted {
    std::string kernel;
    std::uint64_t launch;  // 0 if it is enough that the kernel is built.
    std::string warning;
  };

  void match(const std::string& kernel, std::uint64_t launch);

  std::string journal_;
  std::vector<Wanted> unmatched_;
  std::map<std::string, std::uint64_t> launches_;  // By kernel.
  bool has_built_ = false;
  bool is_forked_ = false;
};

}  // namespace clscope::runtime
