#include "runtime/images/format.h"

#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "sim/exec/memory/texels.h"

namespace clscope::runtime {
namespace {

static_assert(ImageType{CL_MEM_OBJECT_IMAGE1D} == ImageType::image1d);
static_assert(ImageType{CL_MEM_OBJECT_IMAGE2D} == ImageType::image2d);
static_assert(ImageType{CL_MEM_OBJECT_IMAGE3D} == ImageType::image3d);
static_assert(ImageType{CL_MEM_OBJECT_IMAGE1D_ARRAY} == ImageType::image1d_array);
static_assert(ImageType{CL_MEM_OBJECT_IMAGE2D_ARRAY} == ImageType::image2d_array);
static_assert(ImageType{CL_MEM_OBJECT_IMAGE1D_BUFFER} == ImageType::image1d_buffer);

struct ChannelType {
  cl_channel_type name;
  unsigned bytes;
  bool is_integer;
};

constexpr std::array<ChannelType, 12> kChannelTypes = {{
    {CL_UNORM_INT8, 1, false},
    {CL_UNORM_INT16, 2, false},
    {CL_SNORM_INT8, 1, false},
    {CL_SNORM_INT16, 2, false},
    {CL_SIGNED_INT8, 1, true},
    {CL_SIGNED_INT16, 2, true},
    {CL_SIGNED_INT32, 4, true},
    {CL_UNSIGNED_INT8, 1, true},
    {CL_UNSIGNED_INT16, 2, true},
    {CL_UNSIGNED_INT32, 4, true},
    {CL_HALF_FLOAT, 2, false},
    {CL_FLOAT, 4, false},
}};

const ChannelType* find_type(cl_channel_type name) {
  const auto* found = std::ranges::find(kChannelTypes, name, &ChannelType::name);
  return found == kChannelTypes.end() ? nullptr : found;
}

}  // namespace

std::vector<ImageFormat> supported_formats(const ImageUse& use) {
  std::vector<ImageFormat> formats;
  for (const cl_channel_order order : {CL_R, CL_RG, CL_RGBA}) {
    for (const ChannelType& type : kChannelTypes) formats.push_back({order, type.name});
  }
  formats.push_back({CL_BGRA, CL_UNORM_INT8});
  for (const cl_channel_order order : {CL_A, CL_INTENSITY, CL_LUMINANCE}) {
    formats.insert(formats.end(), {{order, CL_UNORM_INT8}, {order, CL_FLOAT}});
  }
  if (!use.has_opencl_2) return formats;
  if (use.type == ImageType::image2d || use.type == ImageType::image2d_array) {
    formats.insert(formats.end(), {{CL_DEPTH, CL_UNORM_INT16}, {CL_DEPTH, CL_FLOAT}});
  }
  if (!use.is_written) formats.push_back({CL_sRGBA, CL_UNORM_INT8});
  return formats;
}

bool is_supported(const ImageFormat& format, const ImageUse& use) {
  return std::ranges::count(supported_formats(use), format) > 0;
}

std::size_t pixel_bytes(const ImageFormat& format) {
  const cl_channel_type name = format.channel_type;
  if (format.channel_order == CL_RGB || format.channel_order == CL_RGBx) {
    if (name == CL_UNORM_SHORT_565 || name == CL_UNORM_SHORT_555) return 2;
    return name == CL_UNORM_INT_101010 ? 4 : 0;
  }
  const ChannelType* type = find_type(name);
  if (type == nullptr) return 0;
  switch (format.channel_order) {
    case CL_R:
    case CL_Rx:
    case CL_A: return type->bytes;
    case CL_DEPTH: return name == CL_UNORM_INT16 || name == CL_FLOAT ? type->bytes : 0;
    case CL_sRGB: return name == CL_UNORM_INT8 ? 3 : 0;
    case CL_sRGBx:
    case CL_sBGRA:
    case CL_sRGBA: return name == CL_UNORM_INT8 ? 4 : 0;
    case CL_INTENSITY:
    case CL_LUMINANCE: return type->is_integer ? 0 : type->bytes;
    case CL_RG:
    case CL_RGx:
    case CL_RA: return 2 * type->bytes;
    case CL_RGBA: return 4 * type->bytes;
    case CL_ABGR:
    case CL_ARGB:
    case CL_BGRA: return type->bytes == 1 ? 4 : 0;
    default: return 0;
  }
}

std::vector<std::byte> pack_colour(const ImageFormat& format, const void* colour) {
  sim::Texel texel{};
  std::memcpy(texel.data(), colour,
              format.channel_order == CL_DEPTH ? sizeof(float) : sizeof texel);
  std::vector<std::byte> pixel(pixel_bytes(format));
  sim::TexelFormat(format.channel_order, format.channel_type).write(pixel.data(), texel);
  return pixel;
}

}  // namespace clscope::runtime
