// Reads from a kernel's descriptor what the hardware puts in a wave's registers before it starts.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "program/machine_code.h"

namespace clscope::frontend {

// The descriptor's fields that are plain numbers, by their directives without ".amdhsa_".
using KernelDescriptor = std::map<std::string, std::uint32_t>;

program::WaveStart wave_start_of(const KernelDescriptor& descriptor, unsigned generation);

}  // namespace clscope::frontend
