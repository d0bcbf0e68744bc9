// --capture: saves chosen launches as launch files, each in a folder with its source and data, to
// be studied without the program that made them.
#pragma once

#include <filesystem>
#include <map>

#include "runtime/engine/recording/captured_memory.h"
#include "runtime/engine/scheduler/event.h"
#include "runtime/engine/settings.h"
#include "runtime/launch_file/writer.h"

namespace clscope::runtime {

class Capture {
 public:
  explicit Capture(const Settings& settings) : settings_(settings) {}

  // The first saves the inputs and a launch file, so that a launch that never ends is captured too.
  // The second adds the results. Each throws std::runtime_error.
  void before_launch(const Event& event);
  void after_launch(const Event& event, bool completed);

 private:
  // A launch that has been saved and is still running.
  struct Pending {
    CapturedMemory memory;
    std::filesystem::path folder;
    launch_file::SavedLaunch file;
  };

  bool is_chosen(const std::string& kernel, std::uint64_t launch) const;

  const Settings& settings_;
  std::map<std::uint64_t, Pending> pending_;  // By the number of the event.
};

}  // namespace clscope::runtime
