// A box of bytes in a buffer, an image or the host's memory: the source or target of a transfer.
#pragma once

#include <span>

#include "runtime/engine/memory/memory.h"

namespace clscope::runtime {

struct Box {
  // One row of bytes. Neither checks its bounds.
  static Box in_buffer(const Ref<Memory>& buffer, std::size_t offset, std::size_t size) {
    return {buffer, buffer->data() + offset, {size, 1, 1}, size, size};
  }
  static Box in_host(void* start, std::size_t size) {
    return {nullptr, static_cast<std::byte*>(start), {size, 1, 1}, size, size};
  }
  // All the pixels of an image that is laid out at `pixels`.
  static Box of_pixels(const ImageLayout& layout, void* pixels);

  std::uint64_t bytes() const { return size[0] * size[1] * size[2]; }
  std::byte* row(std::size_t y, std::size_t z) const {
    return start + y * row_pitch + z * slice_pitch;
  }

  Ref<Memory> memory;  // Null for the host's own memory.
  std::byte* start = nullptr;
  Size3 size{1, 1, 1};  // Bytes, rows, slices.
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;
};

// The same bytes as `range`, which is one row, tightly packed in the shape of `size`.
Box reshaped(Box range, const Size3& size);

// In these two, both boxes have the same size.
bool overlap(const Box& a, const Box& b);
void copy(const Box& from, const Box& to);
// The pattern's size divides that of a row.
void fill(const Box& box, std::span<const std::byte> pattern);

}  // namespace clscope::runtime
