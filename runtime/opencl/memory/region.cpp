#include "runtime/opencl/memory/region.h"

#include <algorithm>

#include "runtime/opencl/api_error.h"

namespace clscope::runtime::opencl {
namespace {

std::size_t multiply_add(std::size_t a, std::size_t b, std::size_t c) {
  std::size_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result),
          CL_INVALID_VALUE, "the region's offsets overflow");
  return result;
}

Size3 triple(const std::size_t* values, const char* what) {
  require(values != nullptr, CL_INVALID_VALUE, "the {} is null", what);
  return {values[0], values[1], values[2]};
}

Size3 nonempty(const std::size_t* values) {
  const Size3 size = triple(values, "region");
  require(std::ranges::count(size, 0) == 0, CL_INVALID_VALUE, "the region {} x {} x {} is empty",
          size[0], size[1], size[2]);
  return size;
}

Box pitched(const Size3& size, std::size_t row_pitch, std::size_t slice_pitch) {
  Box region{.size = size, .row_pitch = row_pitch == 0 ? size[0] : row_pitch};
  require(region.row_pitch >= size[0], CL_INVALID_VALUE,
          "the row pitch {} is less than a row's {} bytes", row_pitch, size[0]);
  const std::size_t slice = multiply_add(region.row_pitch, size[1], 0);
  region.slice_pitch = slice_pitch == 0 ? slice : slice_pitch;
  require(region.slice_pitch >= slice, CL_INVALID_VALUE,
          "the slice pitch {} is less than a slice's {} bytes", slice_pitch, slice);
  return region;
}

Box box(const std::size_t* size, std::size_t row_pitch, std::size_t slice_pitch) {
  Box region = pitched(nonempty(size), row_pitch, slice_pitch);
  require(region.slice_pitch % region.row_pitch == 0, CL_INVALID_VALUE,
          "the slice pitch {} is not a multiple of the row pitch {}", slice_pitch,
          region.row_pitch);
  return region;
}

std::size_t offset_in(const Box& region, const Size3& at) {
  return multiply_add(at[2], region.slice_pitch, multiply_add(at[1], region.row_pitch, at[0]));
}

// From the region's first byte to the end of its last row.
std::size_t span_of(const Box& region) {
  return offset_in(region, {region.size[0], region.size[1] - 1, region.size[2] - 1});
}

void require_inside(const Memory& buffer, std::size_t offset, std::size_t size) {
  require(offset <= buffer.size && size <= buffer.size - offset, CL_INVALID_VALUE,
          "{} bytes from offset {} do not fit in a buffer of {} bytes", size, offset, buffer.size);
}

std::byte* host_bytes(const void* host) {
  require(host != nullptr, CL_INVALID_VALUE, "the host pointer is null");
  return static_cast<std::byte*>(const_cast<void*>(host));
}

}  // namespace

Box buffer_range(const Ref<Memory>& buffer, std::size_t offset, std::size_t size) {
  require(size > 0, CL_INVALID_VALUE, "the size is 0");
  require_inside(*buffer, offset, size);
  return Box::in_buffer(buffer, offset, size);
}

Box buffer_box(const Ref<Memory>& buffer, const std::size_t* origin, const std::size_t* size,
               std::size_t row_pitch, std::size_t slice_pitch) {
  Box region = box(size, row_pitch, slice_pitch);
  const std::size_t offset = offset_in(region, triple(origin, "origin"));
  require_inside(*buffer, offset, span_of(region));
  region.memory = buffer;
  region.start = buffer->data() + offset;
  return region;
}

Box host_range(const void* host, std::size_t size) { return Box::in_host(host_bytes(host), size); }

Box host_box(const void* host, const std::size_t* origin, const std::size_t* size,
             std::size_t row_pitch, std::size_t slice_pitch) {
  Box region = box(size, row_pitch, slice_pitch);
  region.start = host_bytes(host) + offset_in(region, triple(origin, "origin"));
  return region;
}

Box image_box(const Ref<Memory>& image, const std::size_t* origin, const std::size_t* size) {
  const ImageLayout& layout = *image->image;
  Size3 at = triple(origin, "origin");
  Size3 pixels = nonempty(size);
  // The API gives a 1D array's layers as its second coordinate, and the layout has them as slices.
  if (layout.type == ImageType::image1d_array) {
    std::swap(at[1], at[2]);
    std::swap(pixels[1], pixels[2]);
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t extent = layout.extent.at(axis);
    require(at.at(axis) <= extent && pixels.at(axis) <= extent - at.at(axis), CL_INVALID_VALUE,
            "{} {} from {} on do not fit in the image's {}", pixels.at(axis),
            std::array{"pixels", "rows", "slices"}.at(axis), at.at(axis), extent);
  }
  at[0] *= layout.pixel_bytes;
  pixels[0] *= layout.pixel_bytes;
  Box region{image, nullptr, pixels, layout.row_pitch, layout.slice_pitch};
  region.start = image->data() + offset_in(region, at);
  return region;
}

Box host_pixels(const void* host, const ImageLayout& image, const Size3& size,
                std::size_t row_pitch, std::size_t slice_pitch) {
  Box region = pitched(size, row_pitch, image.has_slices() ? slice_pitch : 0);
  region.start = host_bytes(host);
  return region;
}

}  // namespace clscope::runtime::opencl
