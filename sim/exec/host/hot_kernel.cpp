#include "sim/exec/host/hot_kernel.h"

#include <algorithm>

#include "sim/exec/interpreter/float_mode.h"

namespace clscope::sim {
namespace {

using std::chrono::microseconds;
using std::chrono::nanoseconds;

// What the helper takes to start, for each step of the kernel, and for each access beyond that.
constexpr microseconds kStartTime{15000};
constexpr microseconds kTimePerStep{300};
constexpr microseconds kTimePerAccess{4000};
// Of the interpreter's time, by host code.
constexpr double kShareSaved = 0.5;
// A kernel that has been launched again and again is likely to go on. So its time counts once for
// each launch, up to this many.
constexpr std::uint64_t kMostWeight = 4;
// Planning the code and looking in the cache is about this much quicker than compiling.
constexpr int kCacheAdvantage = 50;
// A kernel of more steps would keep its launch waiting for the compiler for many seconds.
constexpr std::size_t kMostSteps = 20000;

microseconds time_to_compile(const DecodedKernel& kernel) {
  return kStartTime + kTimePerStep * std::ssize(kernel.steps) +
         kTimePerAccess * std::ssize(kernel.memory_steps);
}

}  // namespace

HotKernel::HotKernel(const program::Kernel& kernel, const DecodedKernel& interpreted,
                     const HostFacts& facts, const HostCompiler& compiler)
    : kernel_(kernel),
      shape_(interpreted.shape),
      facts_(facts),
      compiler_(compiler),
      compile_time_(time_to_compile(interpreted)) {
  if (interpreted.steps.size() > kMostSteps && !compiler.compiles_at_once) stage_ = Stage::settled;
}

void HotKernel::note_launch() {
  ++launches_;
  if (compiler_.compiles_at_once) warm({}, {}, 1);
}

void HotKernel::warm(nanoseconds spent, std::chrono::duration<double> expected, unsigned threads) {
  const nanoseconds so_far(spent_ns_ += spent.count());
  // A short launch has to wait for the compiler, however many threads it has.
  const nanoseconds elapsed(elapsed_ns_ += spent.count() / threads);
  const bool has_earned =
      compiler_.compiles_at_once || (elapsed + expected) * kShareSaved >= compile_time_;
  const std::uint64_t weight = so_far >= kStartTime ? std::min(launches_.load(), kMostWeight) : 1;
  const std::chrono::duration<double> likely = so_far * weight + expected;
  const bool is_likely = has_earned || likely >= compile_time_;
  Stage stage = stage_.load();
  const bool may_look = is_likely || likely >= compile_time_ / kCacheAdvantage;
  const bool is_due =
      (stage == Stage::cold && may_look) || (stage == Stage::not_in_cache && is_likely);
  if (!is_due || !stage_.compare_exchange_strong(stage, Stage::busy)) return;
  const DefaultFloatMode float_mode;
  try {
    stage_ = advance(has_earned, is_likely);
  } catch (const std::exception& error) {
    stage_ = Stage::settled;
    compiler_.give_up(kernel_.name, error.what());
  }
}

HotKernel::Stage HotKernel::advance(bool has_earned, bool is_likely) {
  std::optional<std::string> code;
  if (hosted_ == nullptr) {
    hosted_ = std::make_unique<HostedKernel>(kernel_, shape_, facts_);
    code = compiler_.find_in_cache(hosted_->plan());
  }
  if (!code && !has_earned &&
      !(is_likely && compiler_.may_risk && compiler_.may_risk(compile_time_)))
    return Stage::not_in_cache;
  hosted_->load(code ? *code : compiler_.compile(hosted_->plan()));
  code_.store(&hosted_->decoded(), std::memory_order_release);
  return Stage::settled;
}

}  // namespace clscope::sim
