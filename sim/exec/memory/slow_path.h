// What the SIMD handlers call when they cannot finish an access themselves: the lane-by-lane path
// for faults, generic pointers and unaligned private accesses, and the logging of accesses.
#pragma once

#include "sim/exec/interpreter/step.h"

namespace clscope::sim {

// A scalar result is written to the first lane of its slots.
void access_slowly(const MemoryStep& step, Wave& wave, Mask active, bool is_uniform);

// For --check: loads the bits that mark the bytes of a buffer that nothing has written.
void load_buffer_shadow(const MemoryStep& step, Wave& wave, Mask active, bool is_uniform);

// Tells the wave's UndoLog of a write without faults, whose reference lane is at `address`.
void save_for_undo(const MemoryStep& step, const Wave& wave, Mask active, std::uint64_t address);
// The same for an image, with each lane's offset in it.
void save_texels(const Wave& wave, const ImageView& image, Mask lanes,
                 const std::uint64_t* offsets);

// `to` is the lane's own memory. Gives the old value.
std::uint64_t apply_atomic(const MemoryStep& step, Wave& wave, unsigned lane, std::byte* to);

// The global region that holds an address; an empty one when none does.
const Region& region_holding(const Wave& wave, std::uint64_t address);

// Tells the wave's listener of an access without faults, whose reference lane is at `address`.
void log_access(const MemoryStep& step, Wave& wave, Mask active, const Region& region,
                std::uint64_t address);

// The same for an image, with each lane's offset in it.
void log_texels(const MemoryStep& step, Wave& wave, Mask lanes, std::uint32_t parameter,
                const std::uint64_t* offsets, bool is_filtered);
void report_outside_image(const MemoryStep& step, Wave& wave, Mask lanes, std::uint32_t parameter);

// For a report instruction. Its site is the high half of the step's `immediate`.
void report_lanes(const Step& step, Wave& wave, Mask lanes);
// For a notify instruction. Step::b is its notification, and Step::choices are its values.
void notify_lanes(const Step& step, Wave& wave, Mask lanes);

// Tells the wave's listener how many distinct values the active lanes have in an array of 32 bits.
void log_indices(const std::byte* indices, Wave& wave, Mask active);

}  // namespace clscope::sim
