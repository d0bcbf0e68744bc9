// How the executor has kernels compiled to host code. It links no compiler, so whoever loads a
// program lends it one.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "sim/exec/launch/loaded_program.h"

namespace clscope::sim {

// Each function takes an encoded HostPlan, gives an encoded HostCode, and may be called on any
// thread. They may throw std::runtime_error.
struct HostCompiler {
  std::function<std::optional<std::string>(const std::string& plan)> find_in_cache;
  std::function<std::string(const std::string& plan)> compile;
  // Told why a kernel stays with the interpreter.
  std::function<void(const std::string& kernel, const std::string& reason)> give_up;
  bool compiles_at_once = false;  // Every kernel, before its first group runs.
  // Whether so much time may be risked on a kernel that has not yet earned it. If null, none may.
  std::function<bool(std::chrono::nanoseconds)> may_risk;
};

// Without this, the program's kernels are only ever interpreted. Call it before any is launched.
void use_host_compiler(LoadedProgram& program, HostCompiler compiler);

}  // namespace clscope::sim
