// Passes what the devices did to the reports. Under the clscope command it appends records to a
// journal, so that nothing is lost if the program dies; otherwise it keeps them, and writes the
// reports itself at the end. A failure to record is a warning, and never disturbs the program.
#pragma once

#include <atomic>
#include <memory>

#include "runtime/engine/host_interface.h"
#include "runtime/engine/scheduler/event.h"
#include "runtime/engine/settings.h"

namespace clscope::runtime {

class Recorder {
 public:
  Recorder(const Settings& settings, HostInterface& host, const Devices& devices);
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  // Says whether the launch's timing should keep its details.
  bool before_launch(const Event& event);
  void after_command(const Event& event, const sim::FinishedJob& job);
  // For an error that is not among a launch's own. `work` may be null.
  void add_error(const sim::KernelError& error, const KernelLaunch* work);
  void finish();
  void after_fork();

 private:
  class Output;
  template <class Action>
  void attempt(const Action& action);
  bool may_report() const;

  const Settings& settings_;
  HostInterface& host_;
  const Devices& devices_;
  // Made on first use, so a program that runs nothing leaves none.
  std::unique_ptr<Output> output_;
  bool has_ended_ = false;
  bool is_forked_ = false;
  bool parent_records_ = false;  // As it was at the fork.
  // Of the process that made the engine. It lies in memory that its forked children share.
  std::atomic<bool>* first_process_records_ = nullptr;
};

}  // namespace clscope::runtime
