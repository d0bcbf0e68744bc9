// Gives a launch memory of its own, so that it can run without the program noticing.
#pragma once

#include <functional>
#include <span>

#include "sim/exec/launch/launch.h"

namespace clscope::sim {

// Makes a copy that begins `skew` bytes after a multiple of 128, and gives its address.
using Copier = std::function<std::byte*(std::span<const std::byte> bytes, std::size_t skew)>;

// Points the launch at copies of its buffers, images and device queue. Buffers that overlap, such
// as a sub-buffer and its parent, still do.
void move_to_copied_memory(Launch& launch, const Copier& copy_of);

}  // namespace clscope::sim
