// The checks that transfers and mappings of memory objects share with those of shared virtual
// memory.
#pragma once

#include "runtime/engine/commands/transfer.h"
#include "runtime/opencl/cl.h"
#include "runtime/opencl/memory/region.h"

namespace clscope::runtime::opencl {

// Rejects a pattern that is not one of OpenCL's types, or does not divide the offset and the size.
std::vector<std::byte> checked_pattern(const void* pattern, std::size_t pattern_size,
                                       std::size_t offset, std::size_t size);
void check_map_flags(cl_map_flags flags);
// Rejects unknown flags.
Command checked_migrate_command(std::span<const Ref<Memory>> objects, cl_mem_migration_flags flags);

}  // namespace clscope::runtime::opencl
