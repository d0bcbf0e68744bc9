#include "runtime/engine/compiler/host_compiler.h"

#include <fmt/core.h>

#include <atomic>

#include "program/host_plan.h"
#include "runtime/engine/compiler/disk_cache.h"
#include "runtime/engine/compiler/helper.h"
#include "sim/exec/host/host_compiler.h"
#include "support/decode_error.h"

namespace clscope::runtime {
namespace {

std::string key_of(const std::string& plan) {
  return plan + helper_version({program::kHostMathsFile});
}

std::string compile_plan(const std::string& plan, const DiskCache& cache) {
  HelperAnswer answer = ask_helper(plan, program::kHostCodeOption);
  try {
    program::decode_host_code(answer.output);
  } catch (const support::DecodeError&) {
    throw std::runtime_error(answer.complaint);
  }
  cache.store(key_of(plan), answer.output);
  return std::move(answer.output);
}

// Compiling ahead of need may be in vain, so it gets only a share of the process's time.
bool may_risk(std::chrono::nanoseconds time) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kAtFirst{300};
  constexpr int kOneIn = 5;
  static const Clock::time_point kStart = Clock::now();
  static std::atomic<std::int64_t> risked_ns = 0;
  if (std::chrono::nanoseconds(risked_ns) + time > kAtFirst + (Clock::now() - kStart) / kOneIn)
    return false;
  risked_ns += time.count();
  return true;
}

}  // namespace

void lend_host_compiler(sim::LoadedProgram& program, const Settings& settings,
                        HostInterface& host) {
  if (settings.host_code == HostCodeUse::never) return;
  may_risk({});  // Its time runs from the first build.
  const DiskCache cache(settings.cache);
  const bool is_demanded = settings.host_code == HostCodeUse::always;
  sim::use_host_compiler(
      program, {[cache](const std::string& plan) { return cache.find(key_of(plan)); },
                [cache](const std::string& plan) { return compile_plan(plan, cache); },
                // The results are the same, so only someone who asked for host code is told.
                [is_demanded, &host](const std::string& kernel, const std::string& reason) {
                  if (is_demanded)
                    host.warn(fmt::format("kernel '{}' is interpreted: {}", kernel, reason));
                },
                is_demanded, may_risk});
}

}  // namespace clscope::runtime
