// Picks the launches that explain each kernel, and keeps a snapshot of them. When the report is
// made, it has the advice tried on those that matter most.
//
// A launch's time is known only afterwards, and its snapshot must be taken before. So the first few
// launches of a kernel are candidates, and later ones while the class of launches that takes most
// time has no example.
#pragma once

#include <memory>

#include "results/document.h"
#include "runtime/engine/scheduler/event.h"
#include "runtime/engine/settings.h"

namespace clscope::runtime {

class Examples {
 public:
  explicit Examples(const Settings& settings);
  ~Examples();

  // For a launch that will be timed. `kernel` is the index of its kernel's record. Says whether the
  // launch is a candidate, as the first of its size always is.
  bool before_launch(const Event& event, std::uint64_t kernel);
  // Says whether it has become an example.
  bool after_launch(const Event& event, const results::Launch& record,
                    const sim::LaunchTiming& timing);
  std::vector<results::Advice> try_advice();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clscope::runtime
