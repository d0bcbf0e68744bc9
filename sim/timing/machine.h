// The timeline of one simulated chip, and the way into sim/timing. Launches and transfers are its
// jobs, and it decides when each starts. It lives as long as its device, so the chip's caches stay
// warm from one job to the next. Times are nanoseconds on the platform's clock.
//
// The caller submits each job once what it depends on has finished, and calls advance() to learn
// which job finishes next. Jobs that are in the machine together overlap as far as the card lets
// them. A Machine is not safe for concurrent calls.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>

#include "arch/device.h"
#include "sim/exec/launch/execution.h"
#include "sim/timing/launch_timing.h"
#include "sim/timing/memory/transfer.h"
#include "sim/timing/timing_options.h"

namespace clscope::sim {

using JobId = std::uint64_t;

struct FinishedJob {
  JobId id = 0;
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  std::optional<std::uint32_t> dma_engine;  // For a transfer that one carried.
  ExecutionResult execution;                // For a launch, like `timing`.
  LaunchTiming timing;
};

class Machine {
 public:
  static constexpr std::uint64_t kForever = std::numeric_limits<std::uint64_t>::max();
  // Is told which launch the host's time goes to from now on. Of several that share the chip, it is
  // the one that started first.
  using Focus = std::function<void(JobId)>;

  // The chips of a dual board share one link: give the second the first as `link_partner`.
  explicit Machine(const arch::Device& device, Machine* link_partner = nullptr);
  ~Machine();

  // `queue` is the number of the OpenCL queue in its context, which picks the hardware queue and
  // the DMA engine. The launch must stay alive until its job has finished; the machine executes it.
  // Throws std::invalid_argument when not even one group fits on a compute unit.
  JobId submit(const Launch& launch, const TimingOptions& options, std::uint64_t ready_ns,
               std::uint32_t queue = 0);
  // Only times the transfer: the caller moves the bytes.
  JobId submit(const Transfer& transfer, std::uint64_t ready_ns, std::uint32_t queue = 0);

  // Runs until the next job finishes. Gives nothing when the machine is idle, or when no job
  // finishes by `until_ns`. If executing a launch throws, all launches in the machine are dropped.
  std::optional<FinishedJob> advance(std::uint64_t until_ns = kForever, const Focus& focus = {});
  bool idle() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clscope::sim
