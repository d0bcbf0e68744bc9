// Passes what the devices did to the reports.
#pragma once

#include "runtime/event.h"

namespace clscope::runtime {

class Recorder {
 public:
  // Says whether the launch's timing should keep its details.
  bool before_launch(const Event& event);
  void after_command(const Event& event, const sim::FinishedJob& job);
  void finish();
  void after_fork();
};

}  // namespace clscope::runtime
