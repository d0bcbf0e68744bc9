// What a memory instruction asks of the hardware after each kind of cure. The executor still
// computes the kernel as it is written, so only the timing changes.
#pragma once

#include <memory>

#include "sim/timing/active_launch.h"

namespace clscope::sim::advice {

using OwnedRelief = std::unique_ptr<timing::Relief>;

// Neighbouring lanes use neighbouring words of the LDS.
OwnedRelief without_bank_conflicts();
// The data is laid out in the order in which waves first want it, so that each access is dense. One
// of these serves all the instructions that access one buffer.
OwnedRelief coalesced(const arch::Device& device);
// Each access moves so many times the bytes, and only one in so many is made.
OwnedRelief widened(const arch::Device& device, unsigned times);
// The whole wave reads one address, through the scalar cache.
OwnedRelief with_uniform_address();
// Rows that begin in the same memory channel are padded, so that they no longer do.
OwnedRelief with_padded_rows(const arch::Device& device);
// Reads come from a tile in the LDS, which one in `reuse` of them fills from memory.
OwnedRelief tiled(const arch::Device& device, double reuse);
// One in `reuse` of the reads is as it was, and the others stay within a block of so many bytes.
OwnedRelief blocked(const arch::Device& device, double reuse, timing::AddressRange block);
// Atomics go to the LDS, and one in `reuse` of them goes on to memory, with each address once.
OwnedRelief combined_in_lds(double reuse);
// The read of an image is filtered.
OwnedRelief filtered();
// Groups that repeat the launch's own (Setup::groups) have other data than those.
OwnedRelief with_data_for_repeats();

}  // namespace clscope::sim::advice
