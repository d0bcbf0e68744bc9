// A kernel's arguments as the host has set them, and how a launch binds them to memory.
#pragma once

#include <algorithm>
#include <variant>

#include "runtime/engine/commands/command.h"
#include "runtime/engine/host_interface.h"

namespace clscope::runtime {

// A buffer, an image, a pipe, or a pointer into shared virtual memory. It does not keep its memory
// object alive; only an enqueued command does.
struct MemoryArgument {
  std::weak_ptr<Memory> memory;
  bool is_null = false;
  const void* pointer = nullptr;  // Into `memory`, or without one, into the process's own memory.
};

// An argument that has not been set is std::monostate.
using KernelArgument = std::variant<std::monostate, sim::ValueBytes, MemoryArgument,
                                    sim::LocalBytes, sim::SamplerBinding>;

struct KernelArguments {
  // The kernel must outlive this.
  explicit KernelArguments(const program::Kernel& kernel)
      : signature(&kernel), values(kernel.parameters.size()) {}

  const program::Kernel* signature;
  std::vector<KernelArgument> values;
  // Shared allocations that the kernel reaches only through pointers stored in memory.
  std::vector<const void*> indirect_pointers;
  // Whether it may reach all of the process's memory. If unset: when it is given any SVM pointer.
  std::optional<bool> uses_process_memory;
};

// What the __local arguments add to a group's local memory. Each is capped so that the sum cannot
// overflow. It takes the host's arguments or a launch's.
template <class Argument>
std::uint64_t local_bytes_of(const std::vector<Argument>& arguments) {
  std::uint64_t bytes = 0;
  for (const Argument& argument : arguments) {
    if (const auto* local = std::get_if<sim::LocalBytes>(&argument))
      bytes += std::min<std::uint64_t>(local->size, UINT32_MAX);
  }
  return bytes;
}

// Gives the command's launch its arguments, and notes the memory that they use. Throws EngineError.
void bind_arguments(Command& command, const KernelArguments& arguments, const Device& device,
                    const HostInterface& host);

// Lets the command's launch follow pointers into all shared virtual memory.
void bind_shared_memory(Command& command, const KernelArguments& arguments, const Device& device,
                        const SvmAllocations& allocations);

}  // namespace clscope::runtime
