// What the machine that runs the simulator can give it.
#pragma once

#include <cstdint>

namespace clscope::sim {

// The cores that this process may use.
unsigned host_cores();

// Half of the memory that this process may use. Linux grants more than it has and then kills the
// process, so whatever can grow this large checks for itself.
std::uint64_t spare_host_bytes();

}  // namespace clscope::sim
