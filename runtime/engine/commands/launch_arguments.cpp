#include "runtime/engine/commands/launch_arguments.h"

#include "runtime/engine/error.h"
#include "runtime/engine/memory/process_memory.h"

namespace clscope::runtime {
namespace {

using program::ImageAccess;
using program::Parameter;
using program::ParameterKind;

sim::Argument bind_memory(Command& command, const Parameter& parameter,
                          const MemoryArgument& argument, const Device& device,
                          const HostInterface& host) {
  if (argument.is_null) return sim::BufferBinding{};
  const Ref<Memory> memory = argument.memory.lock();
  if (!memory && argument.pointer != nullptr && device.limits.has_system_svm)
    return bind_process_pointer(argument.pointer);
  ensure(memory != nullptr, Failure::invalid_arguments,
         "the memory object of argument '{}' has been released", parameter.name);
  const bool is_constant = parameter.kind == ParameterKind::constant;
  ensure(!is_constant || memory->size <= device.limits.constant_bytes, Failure::out_of_resources,
         "__constant argument '{}' has {} bytes, and the {}'s {} is {}", parameter.name,
         memory->size, device.product(), host.name_of(Limit::constant_buffer),
         device.limits.constant_bytes);
  // Reading from a pipe writes its header.
  const bool writes = !is_constant && !parameter.is_const && !memory->is_read_only &&
                      (memory->pipe || parameter.image_access != ImageAccess::read_only);
  command.use(memory, true, writes);
  if (memory->image) return memory->image_binding();
  sim::BufferBinding binding = memory->buffer_binding();
  if (argument.pointer != nullptr)
    binding.pointer_offset = static_cast<const std::byte*>(argument.pointer) - binding.host;
  return binding;
}

bool has_svm_pointers(const KernelArguments& arguments) {
  return !arguments.indirect_pointers.empty() ||
         std::ranges::any_of(arguments.values, [](const KernelArgument& argument) {
           const auto* memory = std::get_if<MemoryArgument>(&argument);
           return memory != nullptr && memory->pointer != nullptr;
         });
}

}  // namespace

void bind_arguments(Command& command, const KernelArguments& arguments, const Device& device,
                    const HostInterface& host) {
  for (std::size_t index = 0; index < arguments.values.size(); ++index) {
    const Parameter& parameter = arguments.signature->parameters[index];
    command.launch->launch.arguments.push_back(std::visit(
        [&]<class Value>(const Value& value) -> sim::Argument {
          if constexpr (std::is_same_v<Value, std::monostate>) {
            throw EngineError(
                Failure::invalid_arguments,
                fmt::format("argument {} ({} {}) of kernel '{}' has not been set", index,
                            parameter.type_name, parameter.name, arguments.signature->name));
          } else if constexpr (std::is_same_v<Value, MemoryArgument>) {
            return bind_memory(command, parameter, value, device, host);
          } else {
            return value;
          }
        },
        arguments.values[index]));
  }
}

void bind_shared_memory(Command& command, const KernelArguments& arguments, const Device& device,
                        const SvmAllocations& allocations) {
  sim::Launch& launch = command.launch->launch;
  for (const void* pointer : arguments.indirect_pointers) {
    if (const Ref<Memory> memory = allocations.find(pointer))
      command.use(memory, true, !memory->is_read_only);
  }
  for (const auto& [start, memory] : allocations.by_start()) {
    command.retained.push_back(memory);
    launch.other_memory.push_back(memory->buffer_binding());
    command.is_host_visible = command.is_host_visible || memory->has_host_atomics;
  }
  if (device.limits.has_system_svm &&
      arguments.uses_process_memory.value_or(has_svm_pointers(arguments))) {
    command.is_host_visible = true;
    // The memory map is read only when the launch starts, since the host may change it until then.
    command.on_start = [&launch] { add_process_memory(launch); };
  }
  const program::Kernel& kernel = command.launch->kernel();
  command.may_spin_on_host =
      command.is_host_visible && (kernel.depends_on_group_order || kernel.enqueues_kernels);
}

}  // namespace clscope::runtime
