#include "runtime/engine/memory/box.h"

#include <algorithm>
#include <cstring>

namespace clscope::runtime {
namespace {

const std::byte* end_of(const Box& box) {
  return box.row(box.size[1] - 1, box.size[2] - 1) + box.size[0];
}

}  // namespace

Box Box::of_pixels(const ImageLayout& layout, void* pixels) {
  return {nullptr,
          static_cast<std::byte*>(pixels),
          {layout.extent[0] * layout.pixel_bytes, layout.extent[1], layout.extent[2]},
          layout.row_pitch,
          layout.slice_pitch};
}

Box reshaped(Box range, const Size3& size) {
  range.size = size;
  range.row_pitch = size[0];
  range.slice_pitch = size[0] * size[1];
  return range;
}

bool overlap(const Box& a, const Box& b) {
  if (end_of(a) <= b.start || end_of(b) <= a.start) return false;
  // The rows of each lie at rising addresses, so walking both in step finds any two that overlap.
  const std::size_t rows = a.size[1] * a.size[2];
  const auto row = [](const Box& box, std::size_t index) {
    return box.row(index % box.size[1], index / box.size[1]);
  };
  for (std::size_t in_a = 0, in_b = 0; in_a < rows && in_b < rows;) {
    if (row(a, in_a) + a.size[0] <= row(b, in_b)) {
      ++in_a;
    } else if (row(b, in_b) + b.size[0] <= row(a, in_a)) {
      ++in_b;
    } else {
      return true;
    }
  }
  return false;
}

void copy(const Box& from, const Box& to) {
  for (std::size_t z = 0; z < from.size[2]; ++z) {
    for (std::size_t y = 0; y < from.size[1]; ++y) {
      std::memmove(to.row(y, z), from.row(y, z), from.size[0]);
    }
  }
}

void fill(const Box& box, std::span<const std::byte> pattern) {
  // The filled part of a row doubles with each copy, until the source would leave the host's cache.
  constexpr std::size_t kCachedBytes = 16384;
  const std::size_t width = box.size[0];
  for (std::size_t z = 0; z < box.size[2]; ++z) {
    for (std::size_t y = 0; y < box.size[1]; ++y) {
      std::byte* row = box.row(y, z);
      std::memcpy(row, pattern.data(), pattern.size());
      for (std::size_t done = pattern.size(); done < width;) {
        const std::size_t more = std::min({done, width - done, kCachedBytes});
        std::memcpy(row + done, row, more);
        done += more;
      }
    }
  }
}

}  // namespace clscope::runtime
