// Commands that move bytes, with the cost that their direction has.
#pragma once

#include "runtime/engine/commands/command.h"
#include "runtime/opencl/memory/region.h"

namespace clscope::runtime {

Command copy_command(const Region& from, const Region& to);
Command fill_command(const Region& region, std::vector<std::byte> pattern);

void check_map_flags(cl_map_flags flags);
Command map_command(const Region& region, cl_map_flags flags);
Command unmap_command(const Ref<Memory>& memory, const Mapping& mapping);
Command migrate_command(const std::vector<Ref<Memory>>& objects, cl_mem_migration_flags flags);

// Refuses a pattern that is not one of OpenCL's types, or does not divide the offset and the size.
std::vector<std::byte> checked_pattern(const void* pattern, std::size_t pattern_size,
                                       std::size_t offset, std::size_t size);

}  // namespace clscope::runtime
