#include "runtime/engine/recording/capture.h"

#include <fmt/core.h>

#include <algorithm>

#include "arch/catalogue.h"
#include "runtime/engine/recording/captured_program.h"
#include "support/files.h"

namespace clscope::runtime {
namespace {

namespace fs = std::filesystem;
using launch_file::Argument;
using launch_file::ElementType;

constexpr const char* kLaunchFile = "launch.toml";

// An earlier capture is never overwritten.
fs::path new_folder(const fs::path& parent, const std::string& name) {
  fs::create_directories(parent);
  fs::path folder = parent / name;
  for (unsigned copy = 2; !fs::create_directory(folder); ++copy)
    folder = parent / fmt::format("{}.{}", name, copy);
  return folder;
}

// A card from the catalogue is named; one that the user changed is saved whole.
std::string save_device(const arch::Device& card, const fs::path& folder) {
  constexpr const char* kDeviceFile = "device.toml";
  const bool is_changed = std::ranges::any_of(card.provenance, [](const auto& entry) {
    return entry.second.kind == arch::Provenance::Kind::user;
  });
  if (!is_changed) return card.product;
  support::write_file(folder / kDeviceFile, arch::resolved_toml(card));
  return kDeviceFile;
}

// Integers are written as numbers, which are easy to edit, and all else as its exact bytes.
Argument describe(const sim::ValueBytes& value, const program::Parameter& parameter) {
  const auto* bytes = reinterpret_cast<const char*>(value.data());
  if (parameter.base_type == "int" || parameter.base_type == "uint")
    return {.numbers = {ElementType::named(parameter.base_type)->load(bytes)}};
  return {.kind = Argument::Kind::bytes, .bytes = std::string(bytes, value.size())};
}

}  // namespace

bool Capture::is_chosen(const std::string& kernel, std::uint64_t launch) const {
  if (settings_.capture_only.empty()) return launch == 1;
  return std::ranges::any_of(settings_.capture_only, [&](const CaptureChoice& choice) {
    return choice.kernel == kernel && choice.launch == launch;
  });
}

void Capture::before_launch(const Event& event) {
  if (settings_.capture.empty()) return;
  const Command& command = event.command;
  const KernelLaunch& work = *command.launch;
  const program::Kernel& kernel = work.kernel();
  if (kernel.is_block) return;
  if (!is_chosen(kernel.name, work.number)) return;

  const sim::Launch& launch = work.launch;
  const bool has_pipes = std::ranges::any_of(
      command.retained, [](const Ref<Memory>& each) { return each->pipe.has_value(); });
  if (has_pipes || work.children) {
    throw std::runtime_error("a launch file cannot hold the pipes or device queues of '" +
                             kernel.name + "'");
  }
  Pending pending{CapturedMemory(command)};
  pending.folder = new_folder(settings_.capture, fmt::format("{}-{}", kernel.name, work.number));
  pending.memory.save_inputs(pending.folder);
  pending.file.buffers = pending.memory.buffers();
  pending.file.device = save_device(event.device->card, pending.folder);
  pending.file.program = save_program(work, pending.folder);
  const auto axes = [&](const auto& sizes) {
    return std::vector<std::size_t>(sizes.begin(), sizes.begin() + launch.dimensions);
  };
  launch_file::LaunchSpec& spec = pending.file.spec;
  spec = {.kernel = kernel.name,
          .global = axes(launch.global_size),
          .group = axes(launch.group_size),
          .offset = axes(launch.global_offset)};
  for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
    const sim::Argument& bound = launch.arguments[index];
    Argument argument;
    if (const auto* value = std::get_if<sim::ValueBytes>(&bound)) {
      argument = describe(*value, kernel.parameters[index]);
    } else if (const auto* local = std::get_if<sim::LocalBytes>(&bound)) {
      argument = {.kind = Argument::Kind::local, .size = local->size};
    } else if (const auto* sampler = std::get_if<sim::SamplerBinding>(&bound)) {
      argument = {.kind = Argument::Kind::sampler, .sampler = *sampler};
    } else {
      argument = pending.memory.argument(index);
    }
    argument.name = kernel.parameters[index].name;
    spec.arguments.push_back(std::move(argument));
  }
  support::write_file(pending.folder / kLaunchFile, to_toml(pending.file));
  pending_.insert_or_assign(event.number, std::move(pending));
}

void Capture::after_launch(const Event& event, bool completed) {
  const auto entry = pending_.extract(event.number);
  if (!entry || !completed || settings_.mode == Mode::estimate) return;
  Pending& pending = entry.mapped();
  pending.memory.save_results(pending.folder);
  pending.file.buffers = pending.memory.buffers();
  support::write_file(pending.folder / kLaunchFile, to_toml(pending.file));
}

}  // namespace clscope::runtime
