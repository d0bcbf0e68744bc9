// Refuses, during code generation, a kernel that needs more than the card has. Each check throws
// program::BuildError with a message for the build log.
#pragma once

#include <cstdint>

#include "program/build.h"

namespace clscope::frontend {

void check_local_memory(const program::Kernel& kernel, std::uint64_t bytes,
                        const program::Target& target);

// These two read the kernel's wave code and memory objects.
void check_stores(const program::Kernel& kernel, const program::Target& target);
void check_gds(const program::Kernel& kernel, const program::Target& target);

}  // namespace clscope::frontend
