// One work-group on its way through the executor, and the traces that its waves have left.
//
// A group is executed in turns, each of which adds a limited length to the traces of its waves. It
// has at most one turn under way, which any thread may take. The chip's thread asks for a turn and
// collects it at moments that depend only on the simulation, so that the turns are the same
// whoever takes them.
#pragma once

#include <atomic>
#include <boost/intrusive/list_hook.hpp>
#include <exception>
#include <memory>
#include <vector>

#include "sim/exec/launch/stepper.h"
#include "sim/timing/trace/trace.h"

namespace clscope::sim::timing {

class LaunchTraces;

struct alignas(64) GroupTrace
    : boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::normal_link>> {
  enum class Turn : std::uint8_t { none, queued, running, done };
  // Both are by wave.
  struct Output {
    Trace trace;
    bool is_wanted = false;  // Whether the turn is to run the wave.
  };
  struct Input {
    Trace current;  // That the wave is going through.
    Trace next;
  };

  LaunchTraces* launch = nullptr;
  std::uint64_t number = 0;
  unsigned wave_count = 0;
  std::uint64_t turns = 0;  // That have been asked for.
  std::atomic<Turn> turn = Turn::none;

  // While a turn is under way, these belong to the thread that takes it.
  std::unique_ptr<SteppedGroup> execution;  // Null before the first turn, and once it has finished.
  std::vector<Output> outputs;
  std::uint32_t steps = 0;  // The blocks that the turn ran.
  std::exception_ptr failure;

  std::vector<Input> inputs;
};

}  // namespace clscope::sim::timing
