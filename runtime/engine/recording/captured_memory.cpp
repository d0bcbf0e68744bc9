#include "runtime/engine/recording/captured_memory.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/launch_file/pointers.h"
#include "support/files.h"

namespace clscope::runtime {
namespace {

namespace fs = std::filesystem;
using launch_file::Argument;
using launch_file::ElementType;
using launch_file::Svm;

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

std::uint64_t address_of(const Memory& memory) {
  return reinterpret_cast<std::uint64_t>(memory.data());
}

launch_file::SavedBuffer describe(const Memory& memory, const program::Parameter& parameter) {
  launch_file::SavedBuffer buffer{.name = parameter.name,
                                  .image = memory.image,
                                  .address = memory.storage->device_address(),
                                  .is_read_only = memory.is_read_only,
                                  .in_host_memory = memory.storage->in_host_memory(),
                                  .data_file = parameter.name + ".bin"};
  if (!memory.image) buffer.type = element_type_of(memory, parameter);
  if (memory.is_svm) {
    buffer.svm = memory.has_host_atomics ? Svm::atomics
                 : buffer.in_host_memory ? Svm::fine
                                         : Svm::coarse;
    buffer.host_address = address_of(memory);
  }
  return buffer;
}

// What a buffer is a part of: an allocation of SVM, its parent, or itself.
Ref<Memory> whole_of(const Ref<Memory>& buffer, const Command& command) {
  const auto shared = std::ranges::find_if(command.retained, [&](const Ref<Memory>& each) {
    return each->is_svm && each->storage == buffer->storage;
  });
  if (shared != command.retained.end()) return *shared;
  return buffer->parent ? buffer->parent : buffer;
}

}  // namespace

CapturedMemory::CapturedMemory(const Command& command) {
  const std::vector<sim::Argument>& bound = command.launch->launch.arguments;
  for (std::size_t index = 0; index < bound.size(); ++index) {
    if (memory_of(bound[index]) != nullptr) arguments_[index] = add_argument(command, index);
  }
  add_shared_memory(command);
  for (Object& object : objects_) {
    object.is_written |= std::ranges::any_of(command.uses, [&](const StorageUse& use) {
      return use.storage == object.memory->storage && use.writes;
    });
  }
}

// Arguments that point into one buffer share its entry, which is named after the first of them.
std::size_t CapturedMemory::add(const Ref<Memory>& whole, const program::Parameter& parameter) {
  const std::size_t entry = std::ranges::find(objects_, whole, &Object::memory) - objects_.begin();
  if (entry == objects_.size()) {
    objects_.push_back({whole});
    buffers_.push_back(describe(*whole, parameter));
  }
  return entry;
}

Argument CapturedMemory::add_argument(const Command& command, std::size_t index) {
  const sim::Argument& argument = command.launch->launch.arguments[index];
  const program::Parameter& parameter = command.launch->kernel().parameters[index];
  const sim::BufferBinding& binding = *memory_of(argument);
  if (binding.host == nullptr) return {.kind = Argument::Kind::null};
  const bool is_image = std::holds_alternative<sim::ImageBinding>(argument);
  const auto bound = std::ranges::find_if(command.retained, [&](const Ref<Memory>& each) {
    return each->data() == binding.host && each->size == binding.size &&
           each->image.has_value() == is_image;
  });
  if (bound == command.retained.end()) {
    throw std::runtime_error(fmt::format(
        "argument '{}' of '{}' points to the host's own memory, whose size is not known; "
        "memory from clSVMAlloc can be captured",
        parameter.name, command.launch->kernel().name));
  }
  const Ref<Memory> whole = is_image ? *bound : whole_of(*bound, command);
  const bool reaches_all = binding.host == whole->data() && binding.size == whole->size;
  return {.kind = Argument::Kind::buffer,
          .buffer = buffers_[add(whole, parameter)].name,
          .offset = static_cast<std::size_t>(binding.host + binding.pointer_offset - whole->data()),
          .size = reaches_all ? 0 : binding.size};
}

// A context may have much SVM that has nothing to do with this launch, and that is left out.
void CapturedMemory::add_shared_memory(const Command& command) {
  launch_file::PointerMap pointers;
  std::map<std::uint64_t, Ref<Memory>> allocations;  // By address.
  for (const Ref<Memory>& memory : command.retained) {
    if (!memory->is_svm) continue;
    pointers.add(address_of(*memory), memory->size, address_of(*memory));
    allocations[address_of(*memory)] = memory;
  }
  // No parameter can have such a name.
  const auto add_unnamed = [&](const Ref<Memory>& memory) {
    return add(memory, {.name = fmt::format("svm-{}", objects_.size() + 1)});
  };
  const auto follow_pointers = [&](std::span<const std::byte> data) {
    for (const std::uint64_t address : pointers.targets_of(data)) {
      const std::size_t entry = add_unnamed(allocations.at(address));
      objects_[entry].is_written = !objects_[entry].memory->is_read_only;
    }
  };
  // Those that the host named with clSetKernelExecInfo.
  for (const StorageUse& use : command.uses) {
    const auto named = allocations.find(reinterpret_cast<std::uint64_t>(use.storage->data()));
    if (named != allocations.end()) add_unnamed(named->second);
  }
  for (const sim::Argument& argument : command.launch->launch.arguments) {
    if (const auto* value = std::get_if<sim::ValueBytes>(&argument)) follow_pointers(*value);
  }
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (std::size_t entry = 0; entry < objects_.size(); ++entry) {
    const Memory& memory = *objects_[entry].memory;
    if (!memory.image) follow_pointers({memory.data(), memory.size});
  }
}

void CapturedMemory::save_inputs(const fs::path& folder) const {
  for (std::size_t entry = 0; entry < objects_.size(); ++entry)
    save_contents(*objects_[entry].memory, folder / buffers_[entry].data_file);
}

void CapturedMemory::save_results(const fs::path& folder) {
  for (std::size_t entry = 0; entry < objects_.size(); ++entry) {
    if (!objects_[entry].is_written) continue;
    launch_file::SavedBuffer& buffer = buffers_[entry];
    buffer.expected_file = buffer.name + ".result.bin";
    save_contents(*objects_[entry].memory, folder / buffer.expected_file);
  }
}

}  // namespace clscope::runtime
