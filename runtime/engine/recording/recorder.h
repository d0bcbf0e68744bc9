// Passes what the devices did to the reports. Under the clscope command it appends to a journal,
// so that nothing is lost if the program dies; otherwise it writes the reports itself, at exit.
#pragma once

#include <memory>

#include "runtime/opencl/commands/event.h"

namespace clscope::runtime {

class Recorder {
 public:
  Recorder();
  ~Recorder();

  // Says whether the launch's timing should keep its details.
  bool before_launch(const Event& event);
  void after_command(const Event& event, const sim::FinishedJob& job);
  void finish();
  void after_fork();

 private:
  class Output;
  template <class Step>
  void attempt(const Step& step);

  std::unique_ptr<Output> output_;
  bool has_ended_ = false;
  bool is_forked_ = false;
};

}  // namespace clscope::runtime
