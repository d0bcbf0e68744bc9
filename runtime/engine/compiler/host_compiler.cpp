#include "runtime/engine/compiler/host_compiler.h"

#include <fmt/core.h>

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

}  // namespace

void lend_host_compiler(sim::LoadedProgram& program, const Settings& settings,
                        HostInterface& host) {
  if (settings.host_code == HostCodeUse::never) return;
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
                is_demanded});
}

}  // namespace clscope::runtime
