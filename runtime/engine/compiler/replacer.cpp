#include "runtime/engine/compiler/replacer.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/engine/compiler/compiler.h"
#include "runtime/engine/lock.h"
#include "support/files.h"
#include "support/text.h"
#include "support/wording.h"

namespace clscope::runtime {
namespace {

using program::Kernel;
using program::Parameter;
using program::ParameterKind;

const Kernel* find_kernel(const program::Program& program, const std::string& name) {
  const auto found = std::ranges::find(program.kernels, name, &Kernel::name);
  return found == program.kernels.end() ? nullptr : &*found;
}

// The replacements that apply to the program, by the index of the source that each is for.
using Chosen = std::map<std::size_t, const Replacement*>;

Chosen choose(const std::vector<Replacement>& replacements, const program::Program& program) {
  Chosen chosen;
  for (const Replacement& each : replacements) {
    const Kernel* kernel = find_kernel(program, each.kernel);
    if (kernel == nullptr) continue;
    const Replacement& first =
        *chosen.emplace(kernel->code.sites[kernel->site].frame.unit, &each).first->second;
    if (first.file == each.file) continue;
    throw std::runtime_error(
        fmt::format("'{}' and '{}' are in one source, so one file must replace both, not {} and {}",
                    first.kernel, each.kernel, first.file, each.file));
  }
  return chosen;
}

std::string files_of(const Chosen& chosen) {
  std::vector<std::string> files;
  files.reserve(chosen.size());
  for (const auto& [unit, replacement] : chosen) files.push_back(replacement->file);
  return fmt::format("{}", fmt::join(files, " with "));
}

// Whether what the host passes for the one means the same to the other. An edit may change what a
// pointer points to, move it between __global and __constant, or make an integer unsigned.
bool take_same_argument(const Parameter& before, const Parameter& after) {
  const auto is_buffer = [](const Parameter& each) {
    return each.kind == ParameterKind::global || each.kind == ParameterKind::constant;
  };
  if (is_buffer(before) && is_buffer(after)) return true;
  if (before.kind != after.kind || before.size != after.size) return false;
  const auto without_sign = [](const Parameter& each) {
    return each.base_type.substr(each.base_type.starts_with('u') ? 1 : 0);
  };
  return before.kind == ParameterKind::local || without_sign(before) == without_sign(after);
}

std::string declaration_of(const Parameter& parameter) {
  return fmt::format("{}{} {}", parameter.kind == ParameterKind::local ? "__local " : "",
                     parameter.type_name, parameter.name);
}

void check_parameters(const Kernel& before, const Kernel& after, const std::string& files) {
  if (before.parameters.size() != after.parameters.size()) {
    throw std::runtime_error(fmt::format("the program sets {} of kernel '{}', but it has {} in {}",
                                         support::counted(before.parameters.size(), "parameter"),
                                         before.name, after.parameters.size(), files));
  }
  const auto [was, is] =
      std::ranges::mismatch(before.parameters, after.parameters, take_same_argument);
  if (was == before.parameters.end()) return;
  throw std::runtime_error(
      fmt::format("the program sets parameter {} of kernel '{}' as ({}), but it is ({}) in {}",
                  was - before.parameters.begin(), before.name, declaration_of(*was),
                  declaration_of(*is), files));
}

// Checks that the host can launch the new kernels as it did the old. Gives those that are gone.
std::vector<std::string> compare_kernels(const program::Program& before,
                                         const program::Program& after,
                                         const std::vector<Replacement>& replacements,
                                         const std::string& files) {
  std::vector<std::string> gone;
  for (const Kernel& kernel : before.kernels) {
    if (kernel.is_block) continue;
    if (const Kernel* other = find_kernel(after, kernel.name)) {
      check_parameters(kernel, *other, files);
    } else if (std::ranges::count(replacements, kernel.name, &Replacement::kernel) != 0) {
      throw std::runtime_error(fmt::format("{} has no kernel '{}'", files, kernel.name));
    } else {
      gone.push_back(kernel.name);
    }
  }
  return gone;
}

}  // namespace

void Replacer::apply(program::BuildRequest& request, program::BuildResult& result) {
  try {
    const Chosen chosen = choose(settings_.replacements, result.program);
    if (chosen.empty()) return;
    for (const auto& [index, replacement] : chosen) {
      program::SourceUnit& unit = request.units.at(index);
      unit.name = replacement->file;
      unit.text = support::read_text(replacement->file, program::kMostSourceBytes);
      unit.is_sealed = false;
    }
    program::BuildResult replaced;
    {
      const Unlocked unlocked;
      replaced = compile(request, settings_.cache);
    }
    const std::string files = files_of(chosen);
    if (replaced.status != program::BuildStatus::built) {
      throw std::runtime_error(
          fmt::format("{} does not build:\n{}", files, support::trimmed(replaced.log)));
    }
    const std::vector<std::string> gone =
        compare_kernels(result.program, replaced.program, settings_.replacements, files);
    if (!gone.empty()) {
      warn_once(
          fmt::format("{} takes the place of a whole source, so the program cannot create the "
                      "kernels that it lacks: {}",
                      files, support::shortened(fmt::format("{}", fmt::join(gone, ", ")), 200)));
    }
    keep_included_files(request, replaced);
    result = std::move(replaced);
  } catch (const std::runtime_error& error) {
    // Running the original instead would pass its times off as the edit's.
    const std::string reason = error.what();
    warn_once(reason);
    result = {.log = fmt::format("error: --replace: {}\n", reason.substr(0, reason.find(":\n")))};
  }
}

void Replacer::warn_once(const std::string& message) {
  if (warnings_.insert(message).second) host_.warn("--replace: " + message);
}

}  // namespace clscope::runtime
