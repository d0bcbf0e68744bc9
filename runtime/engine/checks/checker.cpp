#include "runtime/engine/checks/checker.h"

#include <set>
#include <utility>

#include "runtime/engine/checks/buffer_history.h"
#include "runtime/engine/compiler/compiler.h"
#include "runtime/engine/scheduler/simulator.h"

namespace clscope::runtime {
namespace {

// Launches may rightly use a pipe at the same time, so pipes are left out.
std::set<Storage*> storages_of(const Command& command) {
  std::set<Storage*> storages;
  for (const Ref<Memory>& memory : command.retained) {
    if (!memory->pipe) storages.insert(memory->storage.get());
  }
  return storages;
}

Storage* storage_holding(const std::set<Storage*>& storages, std::uint64_t address) {
  const auto found = std::ranges::find_if(storages, [&](const Storage* each) {
    return address - reinterpret_cast<std::uint64_t>(each->data()) < each->size();
  });
  return found != storages.end() ? *found : nullptr;
}

sim::Launch with_written_bytes(const Command& command) {
  sim::Launch launch = command.launch->launch;
  const std::set<Storage*> storages = storages_of(command);
  const auto attach = [&](sim::BufferBinding& memory) {
    if (Storage* storage = storage_holding(storages, reinterpret_cast<std::uint64_t>(memory.host)))
      memory.written = BufferHistory::of(*storage).written.get();
  };
  for (sim::Argument& argument : launch.arguments) {
    if (sim::BufferBinding* memory = memory_of(argument)) attach(*memory);
  }
  // A child kernel reaches its parent's buffers in this way.
  std::ranges::for_each(launch.other_memory, attach);
  return launch;
}

}  // namespace

std::vector<sim::Hazard> Checker::hazards_of(const Event& event) const {
  using program::AccessKind;
  std::vector<sim::Hazard> hazards;
  for (Storage* storage : storages_of(event.command)) {
    BufferHistory& history = BufferHistory::of(*storage);
    for (const BufferHistory::Map& map : history.maps) {
      hazards.push_back({map.bytes, map.for_writing ? AccessKind::store : AccessKind::load,
                         sim::ErrorKind::mapped,
                         std::string("the host still has it mapped for ") +
                             (map.for_writing ? "writing" : "reading")});
    }
    // A kernel that polls memory orders itself after other launches.
    if (event.command.launch->kernel().may_wait_for_other_groups) continue;
    for (const BufferHistory::Use* use : history.unordered_with(event.number, order_)) {
      hazards.push_back({use->footprint.bytes, use->footprint.kind, sim::ErrorKind::race,
                         "a data race, since no event orders it and " + describe(*use)});
    }
  }
  return hazards;
}

void Checker::remember(const Event& event, sim::CheckResult& result) const {
  const KernelLaunch& work = *event.command.launch;
  const std::set<Storage*> storages = storages_of(event.command);
  const auto summary = std::make_shared<KernelLaunch>();
  summary->executable = work.executable;
  summary->launch = work.launch;
  summary->number = work.number;
  // What such a launch writes is not known, or may differ in its real run.
  const bool is_unsure = !result.is_complete || work.kernel().depends_on_group_order;
  for (const StorageUse& use : event.command.uses) {
    if (!result.is_complete && use.writes) BufferHistory::of(*use.storage).written.reset();
  }
  for (sim::Footprint& footprint : result.footprints) {
    Storage* storage = storage_holding(storages, footprint.buffer);
    if (storage == nullptr) continue;
    BufferHistory& history = BufferHistory::of(*storage);
    if (is_unsure && footprint.kind != program::AccessKind::load) history.written.reset();
    history.add({event.number, CommandKind::launch, summary, std::move(footprint)}, order_);
  }
}

void Checker::check_launch(const Event& event) {
  if (!settings_.check) return;
  KernelLaunch& work = *event.command.launch;
  const Watchdog::Watch watch(watchdog_, &work);
  Executable& executable = *work.executable;
  if (!executable.checked) executable.checked = build(executable.request);
  sim::CheckResult result;
  if (*executable.checked != nullptr) {
    const sim::CheckOptions options{work.occupancy.resident_groups, hazards_of(event),
                                    order_.may_overlap()};
    const sim::Launch launch = with_written_bytes(event.command);
    const Simulating simulating;
    result = sim::check_launch(launch, *executable.checked, options);
  }
  remember(event, result);
  work.found_by_check = std::move(result.errors);
  if (result.ran_out_of_memory) {
    host_.warn("only the first groups of kernel '" + work.kernel().name +
               "' were checked for races and uninitialised values: the history of their accesses "
               "took half of the host's memory");
  }
}

void Checker::add_errors(KernelLaunch& work, sim::ExecutionResult& result) const {
  if (!settings_.check) return;
  sim::merge_errors(work.found_by_check, result.errors);
  result.errors = std::exchange(work.found_by_check, {});
}

std::shared_ptr<sim::LoadedProgram> Checker::build(program::BuildRequest request) {
  request.for_checks = true;
  request.checks_values = settings_.check_values;
  program::BuildResult result;
  {
    const Unlocked unlocked;
    result = compile(request, settings_.cache);
  }
  if (result.status == program::BuildStatus::built)
    return sim::load_for_checks(std::move(result.program));
  host_.warn(
      "a program is not checked for races or uninitialised values, because its compile for --check "
      "failed:\n" +
      result.log);
  return nullptr;
}

}  // namespace clscope::runtime
