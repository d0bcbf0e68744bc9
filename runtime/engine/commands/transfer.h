// Makes the commands that move bytes. Each is timed by where its two ends live: between the host
// and video memory, within video memory, or, at no cost, within the host's memory.
#pragma once

#include "runtime/engine/commands/command.h"
#include "runtime/engine/memory/box.h"

namespace clscope::runtime {

// Both boxes have the same size. Host memory outside `pinned` costs a staging copy.
Command copy_command(const Box& from, const Box& to, const PinnedRanges& pinned);
Command fill_command(const Box& box, std::vector<std::byte> pattern);

// These move no bytes, since the host has the only copy, but are timed as the transfers that a card
// would make. With `keeps_contents` false, the caller does not need what the memory holds.
Command map_command(const Box& box, bool keeps_contents, bool for_writing);
Command unmap_command(const Ref<Memory>& memory, const Mapping& mapping);
// To the host, or else to the queue's device.
Command migrate_command(std::span<const Ref<Memory>> objects, bool to_host, bool keeps_contents);

}  // namespace clscope::runtime
