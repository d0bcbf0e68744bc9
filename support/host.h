// How many cores and how much memory this process may use.
#pragma once

#include <cstdint>

namespace clscope::support {

// The cores that this process may use.
unsigned host_cores();

// Half of the memory that this process may use. Linux grants more than it has and then kills the
// process, so whatever can grow this large checks for itself.
std::uint64_t spare_host_bytes();

}  // namespace clscope::support
