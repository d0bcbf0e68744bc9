// Where the pixels of an image lie in its memory.
#pragma once

#include <array>

#include "runtime/images/format.h"

namespace clscope::runtime {

using Size3 = std::array<std::size_t, 3>;

struct ImageLayout {
  ImageType type = ImageType::image2d;
  ImageFormat format;
  std::size_t pixel_bytes = 0;
  // In pixels, rows and slices. The layers of an array count as its slices; unused sizes are 1.
  Size3 extent{1, 1, 1};
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;

  bool is_array() const {
    return type == ImageType::image1d_array || type == ImageType::image2d_array;
  }
  bool has_rows() const {
    return type == ImageType::image2d || type == ImageType::image2d_array ||
           type == ImageType::image3d;
  }
  bool has_slices() const { return is_array() || type == ImageType::image3d; }
};

}  // namespace clscope::runtime
