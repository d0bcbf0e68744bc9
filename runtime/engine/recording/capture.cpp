#include "runtime/engine/recording/capture.h"

#include <fmt/core.h>

#include <algorithm>

#include "arch/catalogue.h"
#include "runtime/engine/compiler/binary.h"
#include "runtime/engine/memory/box.h"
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

// A program of several files is replayed from its binary, and its first source is only for reading.
launch_file::SavedProgram save_program(const Executable& executable, const fs::path& folder) {
  const program::BuildRequest& request = executable.request;
  const program::SourceUnit& unit = request.units.front();
  launch_file::SavedProgram saved{
      .source_file = "source.cl", .options = unit.options, .address = executable.range.address()};
  support::write_file(folder / saved.source_file, unit.text);
  if (request.units.size() > 1 || !unit.headers.empty() || !unit.included_files.empty()) {
    saved.binary_file = "program.bin";
    support::write_file(folder / saved.binary_file, write_binary(request));
  }
  return saved;
}

// An image is saved without the padding between its rows.
void save_contents(const Memory& memory, const fs::path& path) {
  const Box box = memory.image ? Box::of_pixels(*memory.image, memory.data())
                               : Box::in_host(memory.data(), memory.size);
  support::OutputFile file(path);
  for (std::size_t z = 0; z < box.size[2]; ++z) {
    for (std::size_t y = 0; y < box.size[1]; ++y)
      file.write({reinterpret_cast<const char*>(box.row(y, z)), box.size[0]});
  }
  file.commit();
}

// The parameter's scalar type if it is a common one, and otherwise bytes.
ElementType element_type_of(const Memory& buffer, const program::Parameter& parameter) {
  for (const char* name : {"float", "double", "int", "uint"}) {
    const ElementType type = *ElementType::named(name);
    if (parameter.base_type.starts_with(name) && buffer.size % type.bytes == 0) return type;
  }
  return *ElementType::named("uchar");
}

launch_file::SavedBuffer describe(const Memory& memory, const program::Parameter& parameter) {
  launch_file::SavedBuffer buffer{.name = parameter.name,
                                  .image = memory.image,
                                  .address = memory.storage->device_address(),
                                  .is_read_only = memory.is_read_only,
                                  .in_host_memory = memory.storage->in_host_memory(),
                                  .data_file = parameter.name + ".bin"};
  if (!memory.image) buffer.type = element_type_of(memory, parameter);
  return buffer;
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

// Arguments that point into one buffer share its entry, which is named after the first of them.
Argument Capture::save_memory_argument(const Command& command, std::size_t index,
                                       Pending& pending) {
  const sim::Argument& argument = command.launch->launch.arguments[index];
  const sim::BufferBinding& binding = *memory_of(argument);
  if (binding.host == nullptr) return {.kind = Argument::Kind::null};
  const bool is_image = std::holds_alternative<sim::ImageBinding>(argument);
  const auto bound = std::ranges::find_if(command.retained, [&](const Ref<Memory>& each) {
    return each->data() == binding.host && each->size == binding.size &&
           each->image.has_value() == is_image;
  });
  if (bound == command.retained.end())
    throw std::runtime_error("a pointer to the host's own memory cannot be captured");

  const Ref<Memory>& whole = (*bound)->parent && !is_image ? (*bound)->parent : *bound;
  std::vector<launch_file::SavedBuffer>& buffers = pending.file.buffers;
  const std::size_t entry =
      std::ranges::find(pending.objects, whole, &Object::memory) - pending.objects.begin();
  if (entry == pending.objects.size()) {
    pending.objects.push_back({whole});
    buffers.push_back(describe(*whole, command.launch->kernel().parameters[index]));
    save_contents(*whole, pending.folder / buffers.back().data_file);
  }
  pending.objects[entry].is_written |= std::ranges::any_of(
      command.uses,
      [&](const StorageUse& use) { return use.storage == whole->storage && use.writes; });

  const std::size_t offset = binding.host + binding.pointer_offset - whole->data();
  const bool is_whole = offset == 0 && binding.size == whole->size;
  return {.kind = Argument::Kind::buffer,
          .buffer = buffers[entry].name,
          .offset = offset,
          .size = is_whole ? 0 : binding.size - binding.pointer_offset};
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
  if (has_pipes || work.children || !launch.other_memory.empty()) {
    throw std::runtime_error(
        "a launch file cannot hold the pipes, device queues or shared virtual memory of '" +
        kernel.name + "'");
  }
  Pending pending{new_folder(settings_.capture, fmt::format("{}-{}", kernel.name, work.number))};
  pending.file.device = save_device(event.device->card, pending.folder);
  pending.file.program = save_program(*work.executable, pending.folder);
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
      argument = save_memory_argument(command, index, pending);
    }
    argument.name = kernel.parameters[index].name;
    spec.arguments.push_back(std::move(argument));
  }
  support::write_file(pending.folder / kLaunchFile, to_toml(pending.file));
  pending_[event.number] = std::move(pending);
}

void Capture::after_launch(const Event& event, bool completed) {
  const auto entry = pending_.extract(event.number);
  if (!entry || !completed || settings_.mode == Mode::estimate) return;
  Pending& pending = entry.mapped();
  for (std::size_t index = 0; index < pending.objects.size(); ++index) {
    if (!pending.objects[index].is_written) continue;
    launch_file::SavedBuffer& buffer = pending.file.buffers[index];
    buffer.expected_file = buffer.name + ".result.bin";
    save_contents(*pending.objects[index].memory, pending.folder / buffer.expected_file);
  }
  support::write_file(pending.folder / kLaunchFile, to_toml(pending.file));
}

}  // namespace clscope::runtime
