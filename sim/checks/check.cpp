#include "sim/checks/check.h"

#include <algorithm>
#include <boost/scope_exit.hpp>

#include "program/wave_builder.h"
#include "sim/checks/async_copies.h"
#include "sim/checks/buffer_watcher.h"
#include "sim/checks/races.h"
#include "sim/checks/unused_values.h"
#include "sim/checks/unwritten.h"
#include "sim/exec/interpreter/float_mode.h"
#include "sim/exec/launch/execution_state.h"
#include "sim/exec/memory/undo_log.h"

namespace clscope::sim {
namespace {

using program::AccessKind;

constexpr std::uint64_t kDataAddress = 1ULL << 46;

// All the checks, as one observer. The copies' comes first, since the races' asks it.
class Checks final : public Observer {
 public:
  Checks(LaunchState& launch, const CheckOptions& options)
      : copies(launch),
        buffers(launch, options.hazards, options.lists_reads),
        races(launch, copies) {}

  void before_access(const MemoryStep& step, const Wave& wave, const Region& region,
                     const AccessRecord& access) override {
    copies.before_access(step, wave, region, access);
    buffers.before_access(step, wave, region, access);
    races.before_access(step, wave, region, access);
  }
  void on_notice(const Notified& notified) override {
    copies.on_notice(notified);
    races.on_notice(notified);
  }
  void after_barrier(const Wave& wave) override { races.after_barrier(wave); }
  void after_group(std::span<const Wave> waves) override { copies.after_group(waves); }

  CopyChecker copies;
  BufferWatcher buffers;
  RaceDetector races;
};

// The executor drops fences, and the race detector must see those that run.
void notify_of_fences(program::Kernel& kernel) {
  program::WaveBuilder wave(kernel.code);
  for (program::Block& block : kernel.code.blocks) {
    for (program::Instruction& each : block.instructions) {
      if (each.op != program::Op::fence) continue;
      each.op = program::Op::notify;
      each.operands = {wave.boolean(true), wave.i32(each.immediate)};
      each.immediate = kernel.notifications.size();
      kernel.notifications.push_back({program::Notice::fence, each.site, {program::Type::i32}});
    }
  }
}

bool may_read_unwritten_buffer(const Launch& launch, const program::Kernel& kernel) {
  const auto is_unwritten = [](const Argument& argument) {
    const auto* buffer = std::get_if<BufferBinding>(&argument);
    return buffer != nullptr && buffer->written != nullptr;
  };
  return std::ranges::any_of(launch.arguments, is_unwritten) &&
         std::ranges::any_of(kernel.code.accesses, [&](const program::Access& access) {
           if (access.kind == AccessKind::store || access.space == program::Space::local ||
               access.space == program::Space::private_)
             return false;
           if (access.object == program::kNone) return true;
           const program::MemoryObject& object = kernel.objects[access.object];
           return object.kind == program::ObjectKind::parameter &&
                  is_unwritten(launch.arguments[object.index]);
         });
}

}  // namespace

bool may_talk_to_host(const Launch& launch, const program::Kernel& kernel) {
  const auto signals = [](const program::Access& access) {
    return access.space != program::Space::local &&
           (access.is_volatile || access.kind == AccessKind::atomic);
  };
  return std::ranges::any_of(launch.other_memory, &BufferBinding::in_host_memory) &&
         std::ranges::any_of(kernel.code.accesses, signals);
}

std::shared_ptr<LoadedProgram> load_for_checks(program::Program program) {
  const std::size_t count = program.kernels.size();
  program.kernels.reserve(2 * count);
  for (std::size_t index = 0; index < count; ++index) {
    program::Kernel& kernel = program.kernels[index];
    excuse_unused_values(kernel);
    notify_of_fences(kernel);
    follow_unwritten_values(program.kernels.emplace_back(kernel), Buffers::may_be_unwritten);
    follow_unwritten_values(kernel, Buffers::count_as_written);
  }
  return std::make_shared<LoadedProgram>(std::make_shared<program::Program>(std::move(program)),
                                         kDataAddress);
}

CheckResult check_launch(const Launch& launch, const std::shared_ptr<LoadedProgram>& program,
                         const CheckOptions& options) {
  const std::vector<program::Kernel>& kernels = program->program().kernels;
  const program::Kernel& kernel = kernels.at(launch.kernel);
  if (may_talk_to_host(launch, kernel)) return {};
  // The check's own program-scope variables are not undone. They keep their values, as the
  // launch's will.
  UndoLog undo;
  undo.cover(launch);
  BOOST_SCOPE_EXIT_ALL(&) { undo.restore(); };
  Launch trial = launch;
  trial.program = program;
  trial.host_threads = 1;
  trial.undo = &undo;
  if (may_read_unwritten_buffer(launch, kernel)) trial.kernel += kernels.size() / 2;

  const DefaultFloatMode float_mode(kernel.flushes_subnormals);
  Execution::State state(trial);
  Checks checks(state.launch, options);
  CheckResult result;
  try {
    run_groups(state, {.resident_groups = options.resident_groups}, &checks);
    result.is_complete = !state.abandoned;
  } catch (const RaceDetector::HistoryIsFull&) {
    result.ran_out_of_memory = true;
  }
  checks.races.report();
  result.errors = state.launch.errors.take();
  result.footprints = checks.buffers.take_footprints();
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
