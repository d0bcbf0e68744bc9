// A box of bytes in a buffer, an image or the host's memory: the source or target of a transfer.
#pragma once

#include "runtime/opencl/memory/memory.h"

namespace clscope::runtime {

struct Region {
  Ref<Memory> memory;  // Null for the host's own memory.
  std::byte* start = nullptr;
  Size3 size{1, 1, 1};  // Bytes, rows, slices.
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;

  std::uint64_t bytes() const { return size[0] * size[1] * size[2]; }
  std::byte* row(std::size_t y, std::size_t z) const {
    return start + y * row_pitch + z * slice_pitch;
  }
};

// Each of these refuses what the specification does not allow. A pitch of 0 means tightly packed.
Region buffer_range(const Ref<Memory>& buffer, std::size_t offset, std::size_t size);
Region buffer_box(const Ref<Memory>& buffer, const std::size_t* origin, const std::size_t* size,
                  std::size_t row_pitch, std::size_t slice_pitch);
Region host_range(const void* host, std::size_t size);
Region host_box(const void* host, const std::size_t* origin, const std::size_t* size,
                std::size_t row_pitch, std::size_t slice_pitch);
Region image_box(const Ref<Memory>& image, const std::size_t* origin, const std::size_t* size);
// The host's pixels for `size`, which is in bytes, rows and slices of an image laid out as `image`.
Region host_pixels(const void* host, const ImageLayout& image, const Size3& size,
                   std::size_t row_pitch, std::size_t slice_pitch);
// The same bytes as `range`, which is one row, tightly packed in the shape of `size`.
Region reshaped(Region range, const Size3& size);

// Both regions have one size.
bool overlap(const Region& a, const Region& b);
void copy(const Region& from, const Region& to);
void fill(const Region& region, std::span<const std::byte> pattern);

}  // namespace clscope::runtime
