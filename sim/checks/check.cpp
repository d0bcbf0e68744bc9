#include "sim/checks/check.h"

#include <algorithm>

#include "sim/checks/races.h"
#include "sim/checks/unwritten.h"
#include "sim/exec/interpreter/float_mode.h"
#include "sim/exec/launch/execution_state.h"

namespace clscope::sim {
namespace {

constexpr std::uint64_t kDataAddress = 1ULL << 46;

bool may_talk_to_host(const Launch& launch, const program::Kernel& kernel) {
  const auto signals = [](const program::Access& access) {
    return access.space != program::Space::local &&
           (access.is_volatile || access.kind == program::AccessKind::atomic);
  };
  return std::ranges::any_of(launch.other_memory, &BufferBinding::in_host_memory) &&
         std::ranges::any_of(kernel.code.accesses, signals);
}

}  // namespace

std::shared_ptr<LoadedProgram> load_for_checks(program::Program program) {
  for (program::Kernel& kernel : program.kernels) follow_unwritten_values(kernel);
  return std::make_shared<LoadedProgram>(std::make_shared<program::Program>(std::move(program)),
                                         kDataAddress);
}

CheckResult check_launch(const Launch& launch, const std::shared_ptr<LoadedProgram>& program,
                         std::uint64_t resident_groups) {
  const program::Kernel& kernel = program->program().kernels.at(launch.kernel);
  if (may_talk_to_host(launch, kernel)) return {};
  Launch trial = launch;
  trial.program = program;
  trial.host_threads = 1;
  std::vector<ValueBytes> image_copies;
  for (std::size_t index = 0; index < trial.arguments.size(); ++index) {
    auto* image = std::get_if<ImageBinding>(&trial.arguments[index]);
    if (image == nullptr ||
        kernel.parameters[index].image_access == program::ImageAccess::read_only)
      continue;
    image->memory.host =
        image_copies.emplace_back(image->memory.host, image->memory.host + image->memory.size)
            .data();
  }

  const DefaultFloatMode float_mode(kernel.flushes_subnormals);
  Execution::State state(trial);
  RaceDetector races(state.launch);
  CheckResult result;
  try {
    run_groups(state, {.resident_groups = resident_groups}, &races);
  } catch (const RaceDetector::HistoryIsFull&) {
    result.ran_out_of_memory = true;
  }
  races.report();
  result.errors = state.launch.errors.take();
  return result;
}

void merge_errors(std::vector<KernelError>& checked, const std::vector<KernelError>& of_launch) {
  for (const KernelError& error : of_launch) {
    const auto is_same = [&](const KernelError& other) {
      return other.kind == error.kind && other.line == error.line;
    };
    if (std::ranges::none_of(checked, is_same)) checked.push_back(error);
  }
}

}  // namespace clscope::sim
