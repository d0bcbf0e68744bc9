// Decides when a kernel, for one shape of launch, becomes host code: once that would have saved as
// much time as compiling takes, or looks likely to. So a short run never waits for the
// compiler, and a long one loses little by starting without it. Safe for several threads.
#pragma once

#include <atomic>
#include <chrono>

#include "sim/exec/host/host_compiler.h"
#include "sim/exec/host/hosted_kernel.h"

namespace clscope::sim {

class HotKernel {
 public:
  HotKernel(const program::Kernel& kernel, const DecodedKernel& interpreted, const HostFacts& facts,
            const HostCompiler& compiler);

  // Null until there is host code.
  const DecodedKernel* code() const { return code_.load(std::memory_order_acquire); }
  // Whether more time in the interpreter may still bring host code.
  bool is_warming() const { return stage_.load(std::memory_order_relaxed) != Stage::settled; }

  // With HostCompiler::compiles_at_once, this compiles the kernel.
  void note_launch();
  // Counts time that one of `threads` spent interpreting. `expected` is what the launch seems to
  // have left. The caller may have to wait for the compiler; other threads go on interpreting
  // meanwhile.
  void warm(std::chrono::nanoseconds spent, std::chrono::duration<double> expected,
            unsigned threads);

 private:
  enum class Stage : std::uint8_t { cold, not_in_cache, busy, settled };

  Stage advance(bool has_earned, bool is_likely);

  const program::Kernel& kernel_;
  LaunchShape shape_;
  HostFacts facts_;
  const HostCompiler& compiler_;
  std::chrono::nanoseconds compile_time_;  // An estimate.
  std::atomic<std::int64_t> spent_ns_ = 0;
  std::atomic<std::int64_t> elapsed_ns_ = 0;  // The same, shared out among the threads.
  std::atomic<std::uint64_t> launches_ = 0;
  std::atomic<Stage> stage_ = Stage::cold;
  std::unique_ptr<HostedKernel> hosted_;  // Only for the thread that made the stage busy.
  std::atomic<const DecodedKernel*> code_ = nullptr;
};

}  // namespace clscope::sim
