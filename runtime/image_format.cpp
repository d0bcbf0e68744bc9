#include "runtime/image_format.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace clscope::runtime {
namespace {

enum class Encoding : std::uint8_t { unorm, snorm, signed_integer, unsigned_integer, real };

struct ChannelType {
  cl_channel_type name;
  unsigned bytes;
  Encoding encoding;
};

constexpr std::array<ChannelType, 12> kChannelTypes = {{
    {CL_UNORM_INT8, 1, Encoding::unorm},
    {CL_UNORM_INT16, 2, Encoding::unorm},
    {CL_SNORM_INT8, 1, Encoding::snorm},
    {CL_SNORM_INT16, 2, Encoding::snorm},
    {CL_SIGNED_INT8, 1, Encoding::signed_integer},
    {CL_SIGNED_INT16, 2, Encoding::signed_integer},
    {CL_SIGNED_INT32, 4, Encoding::signed_integer},
    {CL_UNSIGNED_INT8, 1, Encoding::unsigned_integer},
    {CL_UNSIGNED_INT16, 2, Encoding::unsigned_integer},
    {CL_UNSIGNED_INT32, 4, Encoding::unsigned_integer},
    {CL_HALF_FLOAT, 2, Encoding::real},
    {CL_FLOAT, 4, Encoding::real},
}};

const ChannelType* find_type(cl_channel_type name) {
  const auto* found = std::ranges::find(kChannelTypes, name, &ChannelType::name);
  return found == kChannelTypes.end() ? nullptr : found;
}

std::uint32_t pack_channel(const ChannelType& type, std::uint32_t bits) {
  const float real = std::bit_cast<float>(bits);
  const std::int64_t top = (std::int64_t{1} << (8 * type.bytes)) - 1;
  const std::int64_t signed_top = top / 2;
  const auto scaled = [&](float lowest, std::int64_t scale) -> std::uint32_t {
    return std::isnan(real) ? 0 : std::lrint(std::clamp(real, lowest, 1.0F) * scale);
  };
  switch (type.encoding) {
    case Encoding::unorm: return scaled(0, top);
    case Encoding::snorm: return scaled(-1, signed_top);
    case Encoding::signed_integer:
      return std::clamp<std::int64_t>(static_cast<std::int32_t>(bits), -signed_top - 1, signed_top);
    case Encoding::unsigned_integer: return std::min<std::int64_t>(bits, top);
    case Encoding::real: break;
  }
  return type.bytes == 2 ? cl_half_from_float(real, CL_HALF_RTE) : bits;
}

}  // namespace

const std::vector<cl_image_format>& supported_formats() {
  static const auto& formats = *[] {
    auto* list = new std::vector<cl_image_format>;
    for (const cl_channel_order order : {CL_R, CL_RG, CL_RGBA}) {
      for (const ChannelType& type : kChannelTypes) list->push_back({order, type.name});
    }
    list->push_back({CL_BGRA, CL_UNORM_INT8});
    return list;
  }();
  return formats;
}

bool is_supported(const cl_image_format& format) {
  return std::ranges::any_of(supported_formats(), [&](const cl_image_format& each) {
    return each.image_channel_order == format.image_channel_order &&
           each.image_channel_data_type == format.image_channel_data_type;
  });
}

std::size_t pixel_bytes(const cl_image_format& format) {
  const cl_channel_type name = format.image_channel_data_type;
  if (format.image_channel_order == CL_RGB || format.image_channel_order == CL_RGBx) {
    if (name == CL_UNORM_SHORT_565 || name == CL_UNORM_SHORT_555) return 2;
    return name == CL_UNORM_INT_101010 ? 4 : 0;
  }
  const ChannelType* type = find_type(name);
  if (type == nullptr) return 0;
  const bool is_integer =
      type->encoding == Encoding::signed_integer || type->encoding == Encoding::unsigned_integer;
  switch (format.image_channel_order) {
    case CL_R:
    case CL_Rx:
    case CL_A: return type->bytes;
    case CL_INTENSITY:
    case CL_LUMINANCE: return is_integer ? 0 : type->bytes;
    case CL_RG:
    case CL_RGx:
    case CL_RA: return 2 * type->bytes;
    case CL_RGBA: return 4 * type->bytes;
    case CL_ARGB:
    case CL_BGRA: return type->bytes == 1 ? 4 : 0;
    default: return 0;
  }
}

std::vector<std::byte> pack_colour(const cl_image_format& format, const void* colour) {
  std::array<std::uint32_t, 4> channels{};
  std::memcpy(channels.data(), colour, sizeof channels);
  if (format.image_channel_order == CL_BGRA) std::swap(channels[0], channels[2]);
  const ChannelType& type = *find_type(format.image_channel_data_type);
  std::vector<std::byte> pixel(pixel_bytes(format));
  for (std::size_t channel = 0; channel < pixel.size() / type.bytes; ++channel) {
    const std::uint32_t packed = pack_channel(type, channels.at(channel));
    std::memcpy(&pixel[channel * type.bytes], &packed, type.bytes);
  }
  return pixel;
}

}  // namespace clscope::runtime
