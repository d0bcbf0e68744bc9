// The kinds of image and their pixel formats: which are valid, which the cards support, and how a
// colour is stored in each. The ICD and launch files both check images against this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace clscope::runtime {

// The values are those that the simulator expects, which are the OpenCL specification's.
enum class ImageType : std::uint32_t {
  image2d = 0x10F1,
  image3d,
  image2d_array,
  image1d,
  image1d_array,
  image1d_buffer,
};

// Both codes are the OpenCL specification's, because kernels read them back with
// get_image_channel_order() and get_image_channel_data_type().
struct ImageFormat {
  std::uint32_t channel_order = 0;
  std::uint32_t channel_type = 0;

  bool operator==(const ImageFormat&) const = default;
};

// What decides whether a format is supported. The defaults allow the most formats.
struct ImageUse {
  bool has_opencl_2 = true;
  ImageType type = ImageType::image2d;
  bool is_written = false;  // Kernels may write the image.
};

std::vector<ImageFormat> supported_formats(const ImageUse& use);
bool is_supported(const ImageFormat& format, const ImageUse& use = {});

// 0 if the specification does not allow the format.
std::size_t pixel_bytes(const ImageFormat& format);

// One pixel of a supported format. `colour` is four floats, ints or uints, as its channel type
// asks.
std::vector<std::byte> pack_colour(const ImageFormat& format, const void* colour);

}  // namespace clscope::runtime
