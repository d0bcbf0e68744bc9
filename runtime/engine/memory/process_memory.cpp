#include "runtime/engine/memory/process_memory.h"

#include <cstdlib>
#include <fstream>
#include <map>

#include "runtime/engine/error.h"

namespace clscope::runtime {
namespace {

// Timing sees the process's memory from here on, above all that AddressSpace hands out.
constexpr std::uint64_t kFirstDeviceAddress = std::uint64_t{1} << 47;

// The readable mappings. Neighbours with the same permissions are joined.
std::vector<sim::BufferBinding> process_mappings() {
  std::vector<sim::BufferBinding> mappings;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    char* at = line.data();
    const std::uint64_t start = std::strtoull(at, &at, 16);
    const std::uint64_t end = std::strtoull(at + 1, &at, 16);
    // [vvar], [vdso] and [vsyscall] belong to the operating system.
    if (at[1] != 'r' || line.find(" [v") != std::string::npos) continue;
    const sim::BufferBinding next{.host = reinterpret_cast<std::byte*>(start),
                                  .size = end - start,
                                  .device_address = kFirstDeviceAddress + start,
                                  .writable = at[2] == 'w',
                                  .in_host_memory = true};
    if (!mappings.empty() && mappings.back().host + mappings.back().size == next.host &&
        mappings.back().writable == next.writable) {
      mappings.back().size += next.size;
    } else {
      mappings.push_back(next);
    }
  }
  return mappings;
}

}  // namespace

sim::BufferBinding bind_process_pointer(const void* pointer) {
  for (sim::BufferBinding& mapping : process_mappings()) {
    mapping.pointer_offset = static_cast<const std::byte*>(pointer) - mapping.host;
    if (mapping.pointer_offset < mapping.size) return mapping;
  }
  throw EngineError(Failure::invalid_arguments,
                    fmt::format("the pointer {} is not in the process's memory", pointer));
}

void add_process_memory(sim::Launch& launch) {
  std::map<std::byte*, std::byte*> covered;  // Start to end.
  for (const sim::BufferBinding& binding : launch.other_memory)
    covered[binding.host] = binding.host + binding.size;
  for (const sim::BufferBinding& mapping : process_mappings()) {
    std::byte* const end = mapping.host + mapping.size;
    std::byte* start = mapping.host;
    const auto add_up_to = [&](std::byte* stop) {
      if (stop <= start) return;
      sim::BufferBinding& part = launch.other_memory.emplace_back(mapping);
      part.host = start;
      part.size = stop - start;
      part.device_address += start - mapping.host;
    };
    for (auto inner = covered.lower_bound(start); inner != covered.end() && inner->first < end;
         ++inner) {
      add_up_to(inner->first);
      start = inner->second;
    }
    add_up_to(end);
  }
}

}  // namespace clscope::runtime
